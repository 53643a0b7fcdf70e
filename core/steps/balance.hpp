#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

struct Balance {
  double red = 1;
  double green = 1;
  double blue = 1;

  static Choice name() { return {"balance", "Colour balance", "Multiplies red, green and blue light."}; }
  void parameters(const auto& visit) {
    constexpr Dial kGain{0, 100, 0, 3};
    visit("red", red, kGain);
    visit("green", green, kGain);
    visit("blue", blue, kGain);
  }
  static Effect effect(const Shape& shape);
  void bind(Sheet& sheet) const;

  bool operator==(const Balance&) const = default;
};

struct AutoBalance {
  static Choice name() {
    return {"balance:auto", "Neutral colours", "Takes out a colour cast, by the stars if there are any."};
  }
  static Effect effect(const Shape& shape) { return Balance::effect(shape); }
  static void bind(Sheet& sheet, Gauge& gauge);

  bool operator==(const AutoBalance&) const = default;
};

}  // namespace cairn::step
