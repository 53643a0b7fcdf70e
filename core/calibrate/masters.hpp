#pragma once

#include "core/calibrate/hot_pixels.hpp"
#include "core/catalog/catalog.hpp"

namespace cairn {

/// A job's masters, ready to be applied: (light − dark) ÷ (flat ÷ its mean).
class Masters {
 public:
  /// Checks the recipe's calibration files against the lights, and stacks each group into a master.
  Masters(JobLog& log, std::span<const Frame> lights);

  /// What the masters take up.
  std::int64_t bytes() const { return dark_.shape().bytes() + flat_.shape().bytes(); }

  /// An undeveloped frame in float, with NaN for what is missing and its full scale recorded. Any thread may
  /// call it. Throws FileError if the masters do not fit the frame.
  Image apply(const Image& light, const std::filesystem::path& path) const;

 private:
  template <class T>
  void correct(const Image& light, float dark_gain, Image& result) const;

  std::stop_token stop_;
  /// The dark, else the bias. Either image is empty if there is none.
  Image dark_;
  /// Divided by its mean.
  Image flat_;
  HotPixels hot_pixels_;
};

}  // namespace cairn
