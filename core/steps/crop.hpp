#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

struct Crop {
  int x = 0;
  int y = 0;
  int width = 1;
  int height = 1;

  static Choice name() { return {"crop", "Crop", "Keeps a rectangle."}; }
  void parameters(const auto& visit) {
    visit("x", x, 0, int{kMaxSide} - 1);
    visit("y", y, 0, int{kMaxSide} - 1);
    visit("width", width, 1, int{kMaxSide});
    visit("height", height, 1, int{kMaxSide});
  }
  Effect effect(const Shape& shape) const;
  void bind(Sheet& sheet) const;

  bool operator==(const Crop&) const = default;
};

struct AutoCrop {
  static Choice name() {
    return {"crop:auto", "Trim edges", "Trims edges that are empty or thinly covered."};
  }
  static void bind(Sheet& sheet, Gauge& gauge);

  bool operator==(const AutoCrop&) const = default;
};

}  // namespace cairn::step
