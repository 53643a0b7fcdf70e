#pragma once

#include "core/ops/preparation.hpp"
#include "core/runtime/runtime.hpp"

namespace cairn {

/// The developer of a job's device. If a GPU fails, the call is made again on the CPU, where the job allows
/// that.
class JobDeveloper : public Developer {
 public:
  explicit JobDeveloper(JobDevice& device) : device_(device) {}

  void prepare(const Preparation& frame, Image& result, const std::stop_token& stop) override {
    attempt([&](Developer& on) { on.prepare(frame, result, stop); });
  }
  void reduce(const Undeveloped& frame, float gain, int bin, const Plane& target,
              const std::stop_token& stop) override {
    attempt([&](Developer& on) { on.reduce(frame, gain, bin, target, stop); });
  }
  void measure(const Preparation& frame, const SquareLights& squares, const std::stop_token& stop) override {
    attempt([&](Developer& on) { on.measure(frame, squares, stop); });
  }

  /// Lets go of the device's working memory, until the next call.
  void rest() { current_.reset(); }

 private:
  void attempt(const std::function<void(Developer&)>& work);

  JobDevice& device_;
  std::mutex mutex_;
  std::shared_ptr<Developer> current_;
  bool on_gpu_ = false;
};

}  // namespace cairn
