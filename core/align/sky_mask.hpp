#pragma once

#include "core/align/raster.hpp"
#include "core/ops/transform.hpp"

namespace cairn::align {

/// Tells the sky (1) from the ground (0), given the mean and the lowest of unmoved frames' luminance, and
/// stars that are known to move.
///
/// The stars have gone from the lowest, so whatever has detail there stands still. The sky is what can be
/// reached from a star without crossing such detail. Its brightness is then carried on beyond its edge, and
/// each pixel is compared with that, which finds the thinnest branches.
Raster find_sky(Raster mean, Raster lowest, std::span<const Point> stars);

}  // namespace cairn::align
