#pragma once

#include "core/align/raster.hpp"
#include "core/image/image.hpp"
#include "core/ops/transform.hpp"

// The loops that take most of the time, with the same bits on every instruction set.

namespace cairn::align {

/// `gain` times the sum of the channels, for `count` pixels from number `first`. NaN where one is missing or
/// infinite.
void sum_channels(const Image& image, std::int64_t first, int count, float gain, float* sums);

/// Copies `row`, pulling lone hot and dead pixels, and pairs of them, back to their neighbours. It reads one
/// value beyond both ends of each row.
void suppress_outliers(const float* above, const float* row, const float* below, int count, float* cleaned);

inline constexpr int kLineStep = 8;

/// The raster's values along a line, by cubic interpolation; beyond its edges they repeat. `count` is a
/// multiple of kLineStep.
void interpolate(const Raster& raster, Point first, Point step, int count, float* values);

/// The sum of products of two squares whose side is a multiple of 16.
float dot(const float* a, int a_pitch, const float* b, int b_pitch, int side);

}  // namespace cairn::align
