#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cairn {

/// What a card reports about itself. Launches are planned from these figures alone.
struct GpuLimits {
  int threads_per_block = 0;
  std::array<int, 3> block_size{};
  std::array<int, 3> grid_size{};
  int shared_memory_per_block = 0;
  int multiprocessors = 0;
  int compute_major = 0;
  int compute_minor = 0;
  /// The system kills kernels that run for more than a few seconds.
  bool watchdog = false;
  /// Such as "580.65 (CUDA 13.0)".
  std::string driver;
};

struct DeviceInfo {
  /// "cpu" or "cuda:0".
  std::string id;
  std::string name;
  std::int64_t total_memory = 0;
  std::int64_t free_memory = 0;
  /// For the CPU: threads in use, and the instruction set, such as "AVX2".
  int threads = 0;
  std::string simd;
  std::optional<GpuLimits> gpu;
  /// How often a GPU has refused a call for want of memory. The work may have gone on in smaller pieces.
  std::int64_t memory_refusals = 0;
};

/// One limit, worded for people.
struct LimitLine {
  std::string label;
  std::string value;
};

/// Everything but the device's id and name.
std::vector<LimitLine> describe_limits(const DeviceInfo& device);

/// "48 KB", "0.9 GB".
std::string describe_bytes(std::int64_t bytes);
/// "1,024", under any locale.
std::string with_commas(std::int64_t number);

}  // namespace cairn
