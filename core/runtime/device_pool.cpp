#include "core/runtime/device_pool.hpp"

#include <algorithm>

#include <utility>
#include "core/cpu/cpu_backend.hpp"
#include "core/runtime/self_test.hpp"

namespace cairn {
namespace {

/// Passes a GPU's failure on: as a notice if the CPU may take over, else as the end of the work.
void hand_over(const DeviceChoice& choice, const Error& error, const DeviceFailed& failed) {
  if (choice.id != "auto" && !choice.fall_back) throw DeviceError(error.what(), error.remedy());
  const std::string notice = "The CPU took over, with the same result.";
  if (failed) failed(Error(error.what(), error.remedy().empty() ? notice : notice + " " + error.remedy()));
}

Resources with_defaults(Resources resources) {
  if (resources.memory == 0)
    resources.memory = std::max<std::int64_t>(1, platform::memory_status().available / 2);
  return resources;
}

}  // namespace

DevicePool::DevicePool(std::unique_ptr<GpuDriver> driver, const Resources& resources)
    : resources_(with_defaults(resources)),
      driver_(std::move(driver)),
      cpu_(make_cpu_backend(resources_.threads, resources_.memory)) {
  resources_.threads = cpu_->info().threads;
}

GpuSurvey DevicePool::gpus() {
  const std::scoped_lock lock(mutex_);
  GpuSurvey now = survey();
  for (DeviceInfo& device : now.devices) {
    if (opened_.contains(device.id)) device = opened_.at(device.id)->info();
  }
  return now;
}

Backend& DevicePool::find(const std::string& id) {
  const GpuSurvey& found = survey();
  if (found.devices.empty()) {
    if (id == "auto") return *cpu_;
    throw DeviceError(found.reason, found.remedy);
  }
  if (id == "auto" || id == "cuda") return open_gpu(found.devices.front().id);
  if (std::ranges::find(found.devices, id, &DeviceInfo::id) == found.devices.end())
    throw DeviceError("There is no usable GPU called " + id,
                      "The first is " + found.devices.front().id + ".");
  return open_gpu(id);
}

void DevicePool::start_early(const DeviceChoice& choice) {
  if (choice.id == "cpu") return;
  std::call_once(starts_early_, [&] {
    starting_ = std::async(std::launch::async, [this, id = choice.id] {
      const std::scoped_lock lock(mutex_);
      try {
        if (!surveyed_) find(id);
      } catch (const Error&) {
        early_failure_ = std::current_exception();
      }
    });
  });
}

Backend& DevicePool::select(const DeviceChoice& choice, const DeviceFailed& failed) {
  if (choice.id == "cpu") return *cpu_;
  try {
    const std::scoped_lock lock(mutex_);
    if (early_failure_) std::rethrow_exception(std::exchange(early_failure_, nullptr));
    return find(choice.id);
  } catch (const Error& error) {
    hand_over(choice, error, failed);
    return *cpu_;
  }
}

std::string DevicePool::run(const DeviceChoice& choice, const DeviceFailed& failed,
                            const std::function<void(Backend&)>& work) {
  Backend& backend = select(choice, failed);
  if (&backend != cpu_.get()) {
    std::string id = id_of(backend);
    try {
      work(backend);
      return id;
    } catch (const DeviceError& error) {
      if (error.sticky()) retire(id, error);
      hand_over(choice, error, failed);
    } catch (const OutOfMemory& error) {
      hand_over(choice, error, failed);
    }
  }
  work(*cpu_);
  return "cpu";
}

GpuSurvey& DevicePool::survey() {
  if (!surveyed_) {
    survey_ =
        driver_
            ? driver_->survey()
            : GpuSurvey{
                  {},
                  "This Cairn was built without CUDA",
                  "To use an NVIDIA card, use an installer, or build again with the CUDA toolkit installed."};
    surveyed_ = true;
  }
  return survey_;
}

// The id is a copy, because retiring a device removes its entry from the survey.
Backend& DevicePool::open_gpu(std::string id) {  // NOLINT(performance-unnecessary-value-param)
  if (opened_.contains(id)) return *opened_.at(id);
  try {
    std::unique_ptr<Backend> backend = driver_->open(id, resources_.gpu_memory);
    self_test(*backend);
    return *(opened_[id] = std::move(backend));
  } catch (const DeviceError& error) {
    retire(id, error);
    throw;
  }
}

std::string DevicePool::id_of(const Backend& gpu) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::find_if(opened_, [&](const auto& entry) { return entry.second.get() == &gpu; })->first;
}

void DevicePool::retire(const std::string& id, const DeviceError& error) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(survey_.devices, [&](const DeviceInfo& device) { return error.sticky() || device.id == id; });
  if (survey_.devices.empty()) survey_ = {{}, error.what(), error.remedy()};
}

}  // namespace cairn
