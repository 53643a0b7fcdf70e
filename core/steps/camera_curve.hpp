#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

/// What a camera does to its sensor's light for a JPEG: brighter middle tones, deeper shadows, and highlights
/// that roll off.
struct CameraCurve {
  double contrast = 0.5;

  static Choice name() {
    return {"tone", "Camera look", "Gives a RAW photograph the tones of a camera's JPEG."};
  }
  void parameters(const auto& visit) { visit("contrast", contrast, kOptionalShare); }
  void bind(Sheet& sheet) const;

  bool operator==(const CameraCurve&) const = default;
};

}  // namespace cairn::step
