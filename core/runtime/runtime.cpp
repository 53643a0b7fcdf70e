#include "core/runtime/runtime.hpp"

namespace cairn {

void JobDevice::choose(double cpu_seconds, double gpu_seconds, Timings& timings) {
  if (choice.id == "auto" && cpu_seconds < gpu_seconds) choice.id = "cpu";
  if (choice.id == "cpu") return;
  const Stopwatch watch(timings, "start");
  run([](Backend& /*started*/) {});
  if (used == "cpu") why_no_gpu = pool.gpus().reason;
}

void JobDevice::run(const std::function<void(Backend&)>& work) {
  used = pool.run(choice, failed, work);
  if (used == "cpu") choice.id = used;
}

Runtime::Runtime(const JobContext& context)
    : workers{context.devices.resources().threads, context.stop},
      budget{context.devices.resources().memory, workers.threads},
      diagnostics([this](const Diagnostic& diagnostic) { tell(diagnostic); }),
      device{context.devices, context.device, [this](const Error& error) { tell_of_failure(error); }},
      context_(context) {}

void Runtime::progress(Stage stage, std::int64_t done, std::int64_t total) {
  const std::scoped_lock lock(calling_back_);
  if (context_.progress) context_.progress(stage, done, total);
}

void Runtime::tell(const Diagnostic& diagnostic) {
  const std::scoped_lock lock(calling_back_);
  if (context_.diagnose) return context_.diagnose(diagnostic);
  if (context_.warn) context_.warn(diagnostic.message());
}

void Runtime::tell_of_failure(const Error& error) {
  const Diagnostic diagnostic{Concern::device, error.message()};
  if (!context_.device_failed) return diagnostics.warn(diagnostic);
  diagnostics.note(diagnostic);
  const std::scoped_lock lock(calling_back_);
  context_.device_failed(error);
}

}  // namespace cairn
