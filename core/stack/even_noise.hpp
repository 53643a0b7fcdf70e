#pragma once

#include "core/ops/transform.hpp"
#include "core/stack/store.hpp"

// Interpolation leaves a sample's noise as it is, and lowers it by a quarter midway between two. Frames that
// are slightly turned thus have a grid of noisier lines, which their maximum or minimum shows as a cross.

namespace cairn {

/// Whether the distance to the frame's own samples changes across it. That of a plain shift does not.
bool has_uneven_noise(const Transform& movement, const Shape& shape);

/// Writes a warped frame's unadjusted samples, with the finest detail damped until each has the noise of one
/// that lay midway.
void read_with_even_noise(const Store& store, int frame, const Transform& movement, const Rect& area,
                          float* samples, std::int64_t pitch);

}  // namespace cairn
