#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

/// Shrinks what does not stand out of the noise, at four scales of the starlet transform. Colour is smoothed
/// more than brightness.
struct Denoise {
  double amount = 0.5;

  static constexpr int kScales = 4;
  static Choice name() { return {"denoise", "Reduce noise", "Smooths grain, and keeps stars and edges."}; }
  void parameters(const auto& visit) { visit("amount", amount, Dial{0, 1}); }
  static Effect effect(const Shape& shape) { return in_float(shape, 20); }
  static int reach() { return 2 * ((1 << kScales) - 1); }
  void bind(Sheet& sheet, Gauge& gauge) const;

  bool operator==(const Denoise&) const = default;
};

}  // namespace cairn::step
