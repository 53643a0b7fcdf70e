#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

/// An unsharp mask at two scales, on the brightness, that leaves no dark rings.
struct Sharpen {
  /// The finer blur's deviation, in pixels.
  double radius = 1.5;
  double amount = 0.5;

  static Choice name() { return {"sharpen", "Sharpen", "Brings out fine detail, without dark rings."}; }
  void parameters(const auto& visit) {
    visit("radius", radius, Dial{0.1, 20, 0.3, 6});
    visit("amount", amount, Dial{0, 5});
  }
  static Effect effect(const Shape& shape) { return in_float(shape, 5); }
  int reach() const;
  void bind(Sheet& sheet, Gauge& gauge) const;

  bool operator==(const Sharpen&) const = default;
};

}  // namespace cairn::step
