#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

struct Levels {
  /// As shares of the full scale.
  double black = 0;
  double white = 1;
  double gamma = 1;

  static Choice name() { return {"levels", "Levels", "Sets black, white and the tones between."}; }
  void parameters(const auto& visit) {
    visit("black", black, Dial{0, 1});
    visit("white", white, Dial{0, 1});
    visit("gamma", gamma, Dial{0.01, 100, 0.2, 5, true});
  }
  Effect effect(const Shape& shape) const;
  void bind(Sheet& sheet) const;

  bool operator==(const Levels&) const = default;
};

struct AutoLevels {
  static Choice name() {
    return {"levels:auto", "Full range", "Makes the darkest parts black and the brightest nearly white."};
  }
  static void bind(Sheet& sheet, Gauge& gauge);

  bool operator==(const AutoLevels&) const = default;
};

}  // namespace cairn::step
