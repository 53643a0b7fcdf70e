#pragma once

#include <optional>

#include "core/align/sketch.hpp"
#include "core/image/plane.hpp"

namespace cairn::align {

/// One bright thing, alone on an even, dark ground: a planet, the Moon or the Sun. Lengths are in the level's
/// pixels.
struct Body {
  /// Of its light.
  Point centre;
  Rect box;
  std::int64_t area = 0;
  /// The ends of each of its rows and columns, except where the picture's edge cuts it.
  std::vector<Point> outline;
};

std::optional<Body> find_body(const Level& level);

}  // namespace cairn::align
