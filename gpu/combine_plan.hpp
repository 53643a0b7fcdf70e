#pragma once

#include <span>

#include "core/ops/combine_plan.hpp"
#include "gpu/kernel_plan.hpp"

namespace cairn::gpu {

/// A tile with all of its device memory.
struct DeviceTile {
  CombineTile tile;
  /// The host's copy of tile.samples.
  std::span<const std::byte* const> samples;
  std::uint32_t* joined = nullptr;
  std::vector<GrowStep> grow_steps;
  /// Of sort_scratch_bytes().
  std::byte* scratch = nullptr;
  DeviceTally* tally = nullptr;
  /// Null, or one for each frame.
  unsigned long long* counts = nullptr;
};

/// Whether the combination needs bits for its samples, or judging can give the result at once.
bool needs_marks(const Shape& frames, const Combination& combination, const Combined& into);

/// The device memory that sorting so many pixels needs: none while a pixel's samples fit in shared memory.
std::int64_t sort_scratch_bytes(const GpuLimits& limits, const Shape& frames, const Combination& combination,
                                std::int64_t pixels);

/// The kernel calls that take the tile to its result, in order.
std::vector<PlannedCall> plan_combination(const GpuLimits& limits, const DeviceTile& device);

}  // namespace cairn::gpu
