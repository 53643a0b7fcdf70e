#pragma once

#include <string>
#include <vector>

#include "core/ops/develop_maths.hpp"

namespace cairn {

inline constexpr int kWidestBrush = 2000;

/// One movement of a soft, round brush over the reference's pixels.
struct Stroke {
  /// What it paints: "sky", "ground", or the end of a frame's path, with "#PAGE" after it if that is not the
  /// first.
  std::string source;
  int radius = 1;
  /// At least one.
  std::vector<Spot> path;

  /// The pixels that it may touch.
  Rect reach() const;
  /// Row by row over `area`: 1 within half the radius, falling smoothly to 0 at the radius.
  std::vector<float> coverage(const Rect& area) const;

  bool operator==(const Stroke& other) const;
};

inline constexpr const char* kSkyStroke = "sky";
inline constexpr const char* kGroundStroke = "ground";

}  // namespace cairn
