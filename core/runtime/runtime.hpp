#pragma once

#include <chrono>

#include "core/runtime/budget.hpp"
#include "core/runtime/context.hpp"
#include "core/runtime/workers.hpp"

namespace cairn {

/// Seconds by stage. One thread at a time adds to them.
using Timings = std::map<std::string, double>;

/// Adds its lifetime to a stage's seconds.
class Stopwatch {
 public:
  Stopwatch(Timings& timings, const char* stage) : seconds_(timings[stage]) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { seconds_ += std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  double& seconds_;
  Clock::time_point start_ = Clock::now();
};

/// Which device a job computes on.
struct JobDevice {
  DevicePool& pool;
  DeviceChoice choice;
  DeviceFailed failed;
  /// As in Report.
  std::string used = "cpu";
  std::string why_no_gpu = {};

  /// Under "auto", keeps the job on the CPU unless the GPU would finish first. Otherwise starts the GPU.
  void choose(double cpu_seconds, double gpu_seconds, Timings& timings);
  /// `work` may be run again on the CPU; the rest of the job then stays there.
  void run(const std::function<void(Backend&)>& work);
};

/// What every stage may use. None of it decides a pixel, so it holds no setting and nothing about frames.
struct Runtime {
  /// The context must outlive it.
  explicit Runtime(const JobContext& context);

  const std::stop_token& stop() const { return workers.stop; }
  /// Any thread may call it.
  void progress(Stage stage, std::int64_t done, std::int64_t total);

  const Workers workers;
  const Budget budget;
  Diagnostics diagnostics;
  JobDevice device;
  Timings timings;

 private:
  void tell(const Diagnostic& diagnostic);
  void tell_of_failure(const Error& error);

  const JobContext& context_;
  std::mutex calling_back_;
};

}  // namespace cairn
