#pragma once

#include <cmath>

#include "core/ops/choice.hpp"

namespace cairn {

inline constexpr int kMaxRadius = 1000;

enum class Footprint { disc, square, diamond };

constexpr Choice about(Footprint footprint) {
  switch (footprint) {
    case Footprint::disc: return {"disc", "Disc", "", "disk"};
    case Footprint::square: return {"square", "Square"};
    case Footprint::diamond: return {"diamond", "Diamond"};
  }
  return {};
}

inline constexpr auto kFootprintNames = words_of<Footprint>();

/// The footprint's half-width `row` rows from its centre, for |row| ≤ radius.
inline int half_width(Footprint footprint, int radius, int row) {
  if (footprint == Footprint::square) return radius;
  if (footprint == Footprint::diamond) return radius - std::abs(row);
  return static_cast<int>(std::sqrt(radius * radius - row * row));
}

}  // namespace cairn
