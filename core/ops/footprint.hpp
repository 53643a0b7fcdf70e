#pragma once

#include <cmath>

#include "core/ops/choice.hpp"

namespace cairn {

inline constexpr int kMaxRadius = 1000;

inline constexpr int kMaxSolidRadius = 100;

/// The last three reach through a volume's slices. A ball is round in voxels, and a sphere in the specimen.
enum class Footprint { disc, square, diamond, ball, cube, sphere };

constexpr bool is_solid(Footprint footprint) {
  return footprint >= Footprint::ball;
}

constexpr Choice about(Footprint footprint) {
  switch (footprint) {
    case Footprint::disc: return {"disc", "Disc", "", "disk"};
    case Footprint::square: return {"square", "Square"};
    case Footprint::diamond: return {"diamond", "Diamond"};
    case Footprint::ball: return {"ball", "Ball (3D)"};
    case Footprint::cube: return {"cube", "Cube (3D)"};
    case Footprint::sphere: return {"sphere", "Sphere, to scale (3D)"};
  }
  return {};
}

/// Of the flat ones.
inline constexpr std::array kFootprintNames{about(Footprint::disc).word, about(Footprint::square).word,
                                            about(Footprint::diamond).word};

/// The footprint's half-width `row` rows from its centre, for |row| ≤ radius.
inline int half_width(Footprint footprint, int radius, int row) {
  if (footprint == Footprint::square) return radius;
  if (footprint == Footprint::diamond) return radius - std::abs(row);
  return static_cast<int>(std::sqrt(radius * radius - row * row));
}

}  // namespace cairn
