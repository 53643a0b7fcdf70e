#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

/// Takes away the background's gradient, and keeps its median level.
struct Flatten {
  /// From a polynomial of the seventh degree at 0, through the degree that suits the sky, to a plane at 1.
  double smoothness = 0.5;

  static constexpr bool kMeasuresEachPage = true;
  static Choice name() {
    return {"flatten", "Flatten", "Evens out the background, and spares stars and nebulae."};
  }
  void parameters(const auto& visit) { visit("smoothness", smoothness, kOptionalShare); }
  void bind(Sheet& sheet, Gauge& gauge) const;

  bool operator==(const Flatten&) const = default;
};

}  // namespace cairn::step
