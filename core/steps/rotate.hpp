#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

/// Clockwise. The image grows to hold all of it, and the new corners are missing.
struct Rotate {
  double degrees = 90;

  static Choice name() { return {"rotate", "Rotate", "Turns the picture clockwise."}; }
  void parameters(const auto& visit) { visit("degrees", degrees, Dial{-360, 360, -180, 180}); }
  Effect effect(const Shape& shape) const;
  void bind(Sheet& sheet) const;

  bool operator==(const Rotate&) const = default;
};

}  // namespace cairn::step
