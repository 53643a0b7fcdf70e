#pragma once

#include "core/steps/step.hpp"

namespace cairn {

/// RGB to its luma, with the weights of ITU-R BT.601. Grey passes through.
struct Grey {
  static Choice name() {
    return {"grey", "Greyscale", "Turns the picture grey.", "gray greyscale grayscale"};
  }
  static Effect effect(const Shape& shape);
  static void bind(Sheet& sheet);

  bool operator==(const Grey&) const = default;
};

inline constexpr std::array<float, 3> kLumaWeights{0.299F, 0.587F, 0.114F};

}  // namespace cairn
