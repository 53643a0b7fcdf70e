#include "core/calibrate/saturation.hpp"

#include <algorithm>
#include <vector>

#include "core/ops/highest.hpp"

namespace cairn {
namespace {

/// A RAW file's black level differs a little between colours, and so does its plateau.
constexpr double kPlateauWidth = 0.002;
constexpr double kShoulderWidth = 0.03;
constexpr std::int64_t kFewestOnPlateau = 3;

}  // namespace

SaturationSurvey::SaturationSurvey(double highest, std::optional<double> scale)
    : highest_(highest),
      scale_(scale),
      top_(static_cast<float>(highest * (1 - kPlateauWidth))),
      near_(static_cast<float>(highest * (1 - kShoulderWidth))) {}

double SaturationSurvey::level() const {
  // An 8-bit file is always filled, and a 16-bit one holds 10 bits at least.
  const double lowest = !scale_ ? 0 : *scale_ * (*scale_ == 255 ? 0.9 : 0.015);
  if (highest_ > lowest && at_top_ >= kFewestOnPlateau && at_top_ > below_top_) return highest_;
  return scale_ && top_ <= *scale_ ? *scale_ : std::numeric_limits<double>::infinity();
}

double saturation_of(const Image& frame) {
  const std::optional<double> scale =
      frame.type() == SampleType::f32 ? frame.metadata.full_scale : opaque_value(frame.type());
  return with_sample_type(frame.type(), [&]<class T>(T) {
    const auto row = [&](std::size_t index) {
      return frame.samples<T>().subspan(index * frame.width(), frame.width());
    };
    std::vector<T> peaks(frame.height() * frame.channels());
    for (std::size_t i = 0; i < peaks.size(); ++i) peaks[i] = highest_finite(row(i));
    SaturationSurvey survey(std::ranges::max(peaks), scale);
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      if (static_cast<float>(peaks[i]) >= survey.lowest_of_interest()) survey.add(row(i));
    }
    // RAW data is cut off at its white level when it is developed.
    return frame.metadata.raw && scale ? std::min(survey.level(), *scale) : survey.level();
  });
}

}  // namespace cairn
