#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

struct Degreen {
  static Choice name() {
    return {"degreen", "Remove green", "Takes out green, which the night sky has little of."};
  }
  static Effect effect(const Shape& shape);
  static void bind(Sheet& sheet);

  bool operator==(const Degreen&) const = default;
};

}  // namespace cairn::step
