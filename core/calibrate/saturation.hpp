#pragma once

#include <optional>
#include <span>

#include "core/image/image.hpp"

namespace cairn {

/// Finds the level at which a frame's samples were clipped. Few sensors fill their files' range, so it looks
/// for a plateau: more samples at the highest value than just below it.
class SaturationSurvey {
 public:
  /// `scale` is the full scale, if it is known.
  SaturationSurvey(double highest, std::optional<double> scale);

  /// Samples below this need not be added.
  float lowest_of_interest() const { return near_; }
  template <class T>
  void add(std::span<const T> samples) {
    std::int64_t at_top = 0;
    std::int64_t near_top = 0;
    for (const T sample : samples) {
      at_top += static_cast<int>(static_cast<float>(sample) >= top_);
      near_top += static_cast<int>(static_cast<float>(sample) >= near_);
    }
    at_top_ += at_top;
    below_top_ += near_top - at_top;
  }
  /// The plateau's, else the full scale. Infinite if that is unknown or exceeded.
  double level() const;

 private:
  double highest_;
  std::optional<double> scale_;
  float top_;
  float near_;
  std::int64_t at_top_ = 0;
  std::int64_t below_top_ = 0;
};

/// For a frame as it was decoded.
double saturation_of(const Image& frame);

}  // namespace cairn
