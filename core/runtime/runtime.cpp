#include "core/runtime/runtime.hpp"

namespace cairn {

JobLog::JobLog(const Recipe& recipe, const JobContext& context, Report& report)
    : recipe_(recipe), context_(context), report_(report), device_(context.device) {
  report_ = {};
  report_.findings = recipe.findings;
}

void JobLog::warn(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (!warned_.insert(message).second) return;
  report_.warnings.push_back(message);
  if (context_.warn) context_.warn(message);
}

Warn JobLog::warner() {
  return [this](const std::string& message) { warn(message); };
}

void JobLog::progress(Stage stage, std::int64_t done, std::int64_t total) {
  const std::scoped_lock lock(mutex_);
  if (context_.progress) context_.progress(stage, done, total);
}

void JobLog::add_seconds(const std::string& stage, double seconds) {
  const std::scoped_lock lock(mutex_);
  report_.seconds[stage] += seconds;
}

void JobLog::set_aside(std::size_t frame, const FileError& error) {
  FrameReport& entry = report_.frames.at(frame);
  entry.used = false;
  entry.reason = error.cause();
  const std::string page = entry.page ? "page " + std::to_string(*entry.page + 1) + ": " : "";
  bad_.emplace_back(error.path(), page + error.cause(), error.remedy());
  if (recipe_.skip_bad) warn_of_leaving_out(entry, error.remedy());
}

void JobLog::warn_of_leaving_out(const FrameReport& frame, const std::string& remedy) {
  const std::string page = frame.page ? "page " + std::to_string(*frame.page + 1) + " of " : "";
  warn(Error("Left out " + page + frame.path.string() + ": " + frame.reason.value_or(""), remedy).message());
}

void JobLog::stop_if_any_is_bad() const {
  if (bad_.empty() || recipe_.skip_bad) return;
  const FileError& first = bad_.front();
  std::string remedy = first.remedy();
  const auto add = [&](const std::string& sentence) { remedy += (remedy.empty() ? "" : " ") + sentence; };
  if (bad_.size() > 1) add(with_commas(std::ssize(bad_)) + " frames are bad in all.");
  if (report_.frames.size() > bad_.size()) add("With --skip-bad the job goes on without bad frames.");
  throw FileError(first.path(), first.cause(), remedy);
}

void JobLog::choose_device(double cpu_seconds, double gpu_seconds) {
  if (device_.id == "auto" && cpu_seconds < gpu_seconds) {
    device_.id = "cpu";
  } else if (device_.id != "cpu") {
    const StageTimer timer(*this, "start");
    on_device([](Backend& /*started*/) {});
    if (report_.device == "cpu") report_.why_no_gpu = context_.devices.gpus().reason;
  }
}

void JobLog::on_device(const std::function<void(Backend&)>& work) {
  const auto failed = [&](const Error& error) { tell_of_device_failure(error); };
  report_.device = context_.devices.run(device_, failed, work);
  if (report_.device == "cpu") device_.id = "cpu";
}

void JobLog::tell_of_device_failure(const Error& error) {
  if (!context_.device_failed) return warn(error.message());
  const std::scoped_lock lock(mutex_);
  report_.warnings.push_back(error.message());
  context_.device_failed(error);
}

}  // namespace cairn
