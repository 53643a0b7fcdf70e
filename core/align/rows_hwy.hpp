#pragma once

#include "core/align/raster.hpp"
#include "core/ops/transform.hpp"

// The loops that take most of the time, with the same bits on every instruction set.

namespace cairn::align {

inline constexpr int kLineStep = 8;

/// The raster's values along a line, by cubic interpolation; beyond its edges they repeat. `count` is a
/// multiple of kLineStep.
void interpolate(const Raster& raster, Point first, Point step, int count, float* values);

/// The sum of products of two squares whose side is a multiple of 16.
float dot(const float* a, int a_pitch, const float* b, int b_pitch, int side);

}  // namespace cairn::align
