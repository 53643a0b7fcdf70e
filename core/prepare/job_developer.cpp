#include "core/prepare/job_developer.hpp"

namespace cairn {

void JobDeveloper::attempt(const std::function<void(Developer&)>& work) {
  std::unique_lock lock(mutex_);
  const auto start = [&](const std::exception_ptr& gpu_failure) {
    device_.run([&](Backend& backend) {
      on_gpu_ = &backend != &device_.pool.cpu();
      if (on_gpu_ && gpu_failure) std::rethrow_exception(gpu_failure);
      current_ = backend.start_developer();
    });
  };
  if (!current_) start(nullptr);
  std::shared_ptr<Developer> used = current_;
  const bool may_fall_back = on_gpu_;
  lock.unlock();
  if (!may_fall_back) return work(*used);

  std::exception_ptr failure;
  try {
    return work(*used);
  } catch (const DeviceError&) {
    failure = std::current_exception();
  } catch (const OutOfMemory&) {
    failure = std::current_exception();
  }
  lock.lock();
  // Another thread may have met the same failure first.
  if (current_ == used) start(failure);
  used = current_;
  lock.unlock();
  work(*used);
}

}  // namespace cairn
