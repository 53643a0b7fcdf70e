#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "core/ops/backend.hpp"

namespace cairn::gpu {
class Device;
}

namespace cairn::test {

/// Ways to make a device misbehave, and counts of what was asked of it. Tests may change them at any time.
struct GpuFaults {
  /// If not 0, launches ask for this many threads a block, whatever was planned.
  std::atomic<int> forced_threads = 0;
  /// Launches report success and do nothing.
  std::atomic<bool> drop_launches = false;
  /// The device call with this number, counted from 1, fails: as out of memory or, if `sticky`, for good.
  /// Opening the device is a call too.
  std::atomic<std::int64_t> failing_call = 0;
  std::atomic<bool> sticky = false;

  std::atomic<std::int64_t> calls = 0;
  std::atomic<std::int64_t> launches = 0;
  std::atomic<std::int64_t> allocations = 0;
  std::atomic<std::int64_t> live_allocations = 0;
  /// Pinned buffers, which a back end keeps until it is closed.
  std::atomic<std::int64_t> live_pinned = 0;
  /// A bit for each kind of kernel that was launched, of kernel_kinds().
  std::atomic<std::uint64_t> kinds_launched = 0;
};

struct GpuSetup {
  /// Use the real GPU instead of the fake device, which runs the kernels' source on the host.
  bool real = false;
  /// Limits to lower the device's to; 0 leaves one as it is.
  int threads_per_block = 0;
  int grid_size = 0;
  int shared_memory = 0;
  std::int64_t memory = 0;
  /// If not 0, the byte that fills new device memory in place of the back end's own.
  std::uint8_t poison = 0;
  std::shared_ptr<GpuFaults> faults = std::make_shared<GpuFaults>();
};

int kernel_kinds();

/// A driver with one device, "cuda:0". Its memory starts out poisoned, unless CAIRN_TEST_UNFILLED is set so
/// that a checker can see what no one wrote.
std::unique_ptr<GpuDriver> test_gpu_driver(const GpuSetup& setup = {});

/// Whether CAIRN_TEST_BACKEND asks for the real GPU ("cuda"). If it does and there is none, the program is
/// skipped, or fails under CAIRN_REQUIRE_GPU=1. Call it from initTestCase().
bool real_gpu_wanted();

/// Takes the real GPU's memory, as another program might. Other test programs that want the GPU wait for as
/// long as this lasts.
class GpuCrowder {
 public:
  GpuCrowder();
  GpuCrowder(const GpuCrowder&) = delete;
  GpuCrowder& operator=(const GpuCrowder&) = delete;
  ~GpuCrowder();

  /// Takes all but about `bytes`, and returns what is then free.
  std::int64_t leave(std::int64_t bytes);

 private:
  std::unique_ptr<gpu::Device> device_;
  std::vector<Buffer> taken_;
};

}  // namespace cairn::test
