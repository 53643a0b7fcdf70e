#pragma once

#include <span>

#include "core/align/sketch.hpp"

namespace cairn::align {

/// Finds stars by position.
class StarMap {
 public:
  explicit StarMap(std::span<const Star> stars);

  /// The nearest within `reach`, or null.
  const Star* nearest(Point point, double reach) const;

 private:
  /// From left to right.
  std::vector<Star> stars_;
};

/// Similarities that take a triangle of neighbours in `from` to one of the same shape in `to`: the few that
/// bring most other stars together, the best first. `area` is a frame's, in pixels.
std::vector<Transform> match_triangles(std::span<const Star> from, std::span<const Star> to, double area);

}  // namespace cairn::align
