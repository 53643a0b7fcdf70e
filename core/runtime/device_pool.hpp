#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/ops/backend.hpp"

namespace cairn {

struct DeviceChoice {
  /// "auto", "cpu", "cuda" (the first usable GPU) or "cuda:N".
  std::string id = "auto";
  /// Whether the CPU takes over from a GPU that was asked for by name. It always does under "auto".
  bool fall_back = false;

  bool operator==(const DeviceChoice&) const = default;
};

/// 0 leaves each at its default: half of the available memory, all free GPU memory, every core.
struct Resources {
  std::int64_t memory = 0;
  std::int64_t gpu_memory = 0;
  int threads = 0;
};

/// Told why work is moving from a GPU to the CPU.
using DeviceFailed = std::function<void(const Error&)>;

/// Owns the back ends: starts a GPU when it is first needed, tests it before trusting it, and moves work to
/// the CPU when it fails. Any thread may call it, but calls can wait for a GPU to start.
class DevicePool {
 public:
  /// Touches no GPU. `driver` is null in a build without CUDA.
  explicit DevicePool(std::unique_ptr<GpuDriver> driver, const Resources& resources = {});

  const Resources& resources() const { return resources_; }
  Backend& cpu() { return *cpu_; }

  /// The GPUs that can be used now, or why there are none. Free memory is 0 until one has been selected.
  GpuSurvey gpus();

  /// Starts that GPU in the background, so that a later select() need not wait. A failure is told then.
  void start_early(const DeviceChoice& choice);

  /// The back end for a choice; a GPU has passed its self-test. Having no GPU is no failure under "auto".
  /// Throws DeviceError if the choice cannot be met and allows no fallback.
  Backend& select(const DeviceChoice& choice, const DeviceFailed& failed);

  /// Runs `work` on select(choice), and again from its start on the CPU if a GPU fails and the choice allows
  /// it. Returns the id of the device that finished it.
  std::string run(const DeviceChoice& choice, const DeviceFailed& failed,
                  const std::function<void(Backend&)>& work);

 private:
  GpuSurvey& survey();
  /// The CPU if there is no GPU under "auto".
  Backend& find(const std::string& id);
  Backend& open_gpu(std::string id);
  std::string id_of(const Backend& gpu);
  void retire(const std::string& id, const DeviceError& error);

  Resources resources_;
  std::unique_ptr<GpuDriver> driver_;
  std::unique_ptr<Backend> cpu_;
  std::recursive_mutex mutex_;
  bool surveyed_ = false;
  GpuSurvey survey_;
  std::map<std::string, std::unique_ptr<Backend>> opened_;
  std::once_flag starts_early_;
  std::exception_ptr early_failure_;
  /// Last, so that it is waited for first.
  std::future<void> starting_;
};

}  // namespace cairn
