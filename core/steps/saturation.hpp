#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

/// Multiplies each pixel's distance from its own grey.
struct Saturation {
  double factor = 1.3;

  static Choice name() { return {"saturation", "Saturation", "Makes colours stronger or paler."}; }
  void parameters(const auto& visit) { visit("factor", factor, Dial{0, 10, 0, 3}); }
  static Effect effect(const Shape& shape);
  void bind(Sheet& sheet) const;

  bool operator==(const Saturation&) const = default;
};

}  // namespace cairn::step
