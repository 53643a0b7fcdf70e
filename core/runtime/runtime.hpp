#pragma once

#include <chrono>
#include <mutex>
#include <set>

#include "core/engine/job.hpp"

namespace cairn {

/// A running job's link to its caller: warnings, progress, timings, bad frames and the device.
class JobLog {
 public:
  /// Starts the report afresh.
  JobLog(const Recipe& recipe, const JobContext& context, Report& report);

  const Recipe& recipe() const { return recipe_; }
  const JobContext& context() const { return context_; }
  const std::stop_token& stop() const { return context_.stop; }
  const Resources& resources() const { return context_.devices.resources(); }
  Report& report() { return report_; }

  /// The same words are given once, however often work is repeated.
  void warn(const std::string& message);
  Warn warner();
  void progress(Stage stage, std::int64_t done, std::int64_t total);
  void add_seconds(const std::string& stage, double seconds);

  /// Records why a frame of the report is bad, and warns if the recipe skips such frames.
  void set_aside(std::size_t frame, const FileError& error);
  /// Otherwise this ends the job, with the first bad frame.
  void stop_if_any_is_bad() const;
  void warn_of_leaving_out(const FrameReport& frame, const std::string& remedy = {});

  /// Under "auto", keeps the job on the CPU unless the GPU would finish first.
  void choose_device(double cpu_seconds, double gpu_seconds);
  /// `work` may be run again on the CPU; the rest of the job then stays there.
  void on_device(const std::function<void(Backend&)>& work);
  void tell_of_device_failure(const Error& error);

 private:
  const Recipe& recipe_;
  const JobContext& context_;
  Report& report_;
  DeviceChoice device_;
  std::mutex mutex_;
  std::set<std::string> warned_;
  std::vector<FileError> bad_;
};

/// Adds its lifetime to one of the report's stages.
class StageTimer {
 public:
  StageTimer(JobLog& log, const char* stage) : log_(log), stage_(stage) {}
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;
  ~StageTimer() { log_.add_seconds(stage_, std::chrono::duration<double>(Clock::now() - start_).count()); }

 private:
  using Clock = std::chrono::steady_clock;

  JobLog& log_;
  const char* stage_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace cairn
