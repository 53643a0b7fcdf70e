#pragma once

#include <vector>

#include "core/image/image.hpp"

// Small generated batches of each scene that Cairn recognises: 16-bit grey, seeded.

namespace cairn::test {

using Frames = std::vector<Image>;

/// How the sky moves from each frame to the next, and what is in front of it.
struct SkyOptions {
  double drift = 0;
  double degrees = 0;
  bool landscape = false;
  /// The frame, if any, whose stars are dimmed to a tenth.
  int clouded = -1;
};

Frames sky_frames(int count, const SkyOptions& options);
/// With `shake` 0 the camera is fixed.
Frames photo_frames(int count, double shake, bool passer_by = false);
/// The sharp band goes from left to right.
Frames focus_frames(int count);
/// Glowing spots at various depths.
Frames slice_frames(int count);

}  // namespace cairn::test
