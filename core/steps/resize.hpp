#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

/// The height follows the width.
struct Resize {
  int width = 2048;

  static Choice name() { return {"resize", "Resize", "Scales the picture to a width in pixels."}; }
  void parameters(const auto& visit) { visit("width", width, 1, int{kMaxSide}); }
  Effect effect(const Shape& shape) const;
  void bind(Sheet& sheet) const;

  bool operator==(const Resize&) const = default;
};

}  // namespace cairn::step
