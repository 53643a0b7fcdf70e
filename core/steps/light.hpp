#pragma once

#include "core/steps/sheet.hpp"

// Between a sheet's numbers and the light that they stand for.

namespace cairn {

/// How one channel's numbers, as shares of the full scale, stand for light.
class Encoding {
 public:
  Encoding(const Sheet& sheet, int channel);

  double to_light(double value) const;
  double from_light(double light) const;

 private:
  bool linear_;
  /// The light at even steps of the value; empty for sRGB.
  std::vector<float> curve_;
};

/// Takes each channel through a function of its share of the full scale.
void apply_curves(Sheet& sheet, const std::function<std::function<double(double)>(int channel)>& curve_for);

/// Multiplies each channel's light.
void apply_gains(Sheet& sheet, const std::vector<double>& gains);

}  // namespace cairn
