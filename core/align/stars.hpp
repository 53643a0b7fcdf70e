#pragma once

#include "core/align/luminance.hpp"
#include "core/align/sketch.hpp"

namespace cairn::align {

struct StarField {
  /// The brightest first.
  std::vector<Star> stars;
  /// With those too faint to be listed.
  int count = 0;
  /// Whether they stand on a smooth background.
  bool is_sky = false;
  /// Of a typical one.
  double width = 0;
  double roundness = 0;
};

/// Finds peaks in `level`, and measures them in the frame itself.
StarField find_stars(const Luminance& luminance, const Level& level, const std::stop_token& stop);

}  // namespace cairn::align
