#pragma once

#include <string>

#include "core/steps/step.hpp"

namespace cairn::step {

/// A bar of a round length, with that length written over it, in the lower right corner.
struct ScaleBar {
  static Choice name() {
    return {"scalebar", "Scale bar", "Draws a length in the specimen's units.", "scale-bar"};
  }
  static void check(const Metadata& metadata, std::int64_t slices);
  static void bind(Sheet& sheet, Gauge& gauge);

  bool operator==(const ScaleBar&) const = default;
};

/// A pixel's width in micrometres, if the file gives it in a unit of length.
std::optional<double> micrometres_per_pixel(const Metadata& metadata);
/// "500 nm", "12.5 µm", "2 mm".
std::string describe_length(double micrometres);

}  // namespace cairn::step
