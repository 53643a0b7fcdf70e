#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

struct Stretch {
  /// At 1 the background becomes a quarter of white.
  double amount = 0.5;

  static Choice name() { return {"stretch", "Stretch", "Lifts faint data, and keeps the stars' colours."}; }
  void parameters(const auto& visit) { visit("amount", amount, kOptionalShare); }
  static Effect effect(const Shape& shape) { return in_float(shape, 3); }
  void bind(Sheet& sheet, Gauge& gauge) const;

  bool operator==(const Stretch&) const = default;
};

}  // namespace cairn::step
