#pragma once

#include "core/canvas/morphology.hpp"

namespace cairn {

/// The slices of a volume, all of one shape.
using Slices = std::vector<std::shared_ptr<const Image>>;

/// A footprint in three dimensions.
struct Solid {
  bool cube = false;
  /// In pixels, up to kMaxSolidRadius.
  int radius = 1;
  /// For a ball: the distance between slices, in pixels.
  double spacing = 1;
};

/// Flat greyscale morphology over the slices, on each channel. Missing voxels take no part and stay missing.
Slices morph_volume(Backend& backend, const Slices& slices, MorphOp op, const Solid& solid,
                    const std::stop_token& stop);

}  // namespace cairn
