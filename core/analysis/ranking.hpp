#pragma once

#include <span>
#include <vector>

#include "core/ops/stack_settings.hpp"

namespace cairn {

/// Puts a batch's sharpness on one scale. If most frames are skies it is one over the length of their stars,
/// and 0 for a frame that has none.
void compare_sharpness(std::span<FrameQuality> batch);

/// For each frame of a batch, how much it is worth stacking: its sharpness, less for a sky that has lost many
/// of its stars to cloud.
std::vector<double> frame_merits(std::vector<FrameQuality> batch);

/// How many of `frames` are the best `percent`: the nearest number, and at least one.
std::size_t count_best(std::size_t frames, double percent);

}  // namespace cairn
