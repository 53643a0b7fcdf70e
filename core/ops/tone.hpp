#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "core/image/image.hpp"
#include "core/ops/pixel_maths.hpp"

namespace cairn {

/// Decides the full scale of float samples that came without one: 1 if 99 % lie within ±2, else 65535.
class FullScaleGuess {
 public:
  void add(const Image& image);
  void add(const FullScaleGuess& other);
  double value() const { return small_ * 100 >= total_ * 99 ? 1 : 65535; }

 private:
  std::int64_t small_ = 0;
  std::int64_t total_ = 0;
};

/// The value that means white.
double full_scale(const Image& image);

/// A colour sky, or other faint colour data on an even background, whose cast the stretch takes out.
struct SkyLevels {
  /// For red, green and blue. The gains make the typical star white; the smallest is 1.
  std::array<double, 3> background{};
  std::array<double, 3> gains{1, 1, 1};
  /// As in Levels, but from the background and after the gains.
  double lowest = 0;
  double spread = 0;
  double highlight = 0;
};

/// An image's brightness in its own units, from an even scatter of the samples that are not missing.
struct Levels {
  double full_scale = 1;
  bool linear = false;
  double lowest = 0;
  double median = 0;
  /// The noise, from the median distance to the median.
  double spread = 0;
  /// 95 % and 99.5 % of the samples lie at or below these.
  double bright = 0;
  double highlight = 0;
  /// Of all samples, since the scatter would miss stars.
  double highest = 0;
  /// Not set for photographs and separate channels, which keep their colours.
  std::optional<SkyLevels> sky = {};
  /// From a microscope, where the bright parts matter more than the background.
  bool specimen = false;

  /// Whether the image looks nearly black as it is.
  bool faint() const;
};

Levels measure_levels(const Image& image);

/// Takes sample values to brightness from 0 to 1.
struct ToneCurve {
  double black = 0;
  double white = 1;
  /// The share of the way from black to white that becomes middle grey.
  double midtone = 0.5;
  bool srgb = false;
  /// Red, green and blue become value × gain + offset first.
  std::array<double, 3> gains{1, 1, 1};
  std::array<double, 3> offsets{};

  double balanced(double value, int channel) const {
    return channel < 3 ? value * gains[channel] + offsets[channel] : value;
  }
  /// Of a balanced value.
  double operator()(double value) const;
  bool operator==(const ToneCurve&) const = default;
};

/// The sRGB curve, from 0 to 1 and on beyond.
double srgb_encoded(double light);

/// Shows the image as it is, with the sRGB curve for linear camera data. Data far above its full scale, such
/// as a sum, is brought into view.
ToneCurve plain_curve(const Levels& levels);

/// Lifts the background to a dark grey, and balances a sky's colours. The levels are the unedited image's, so
/// that the picture holds steady while an edit is tuned.
ToneCurve stretch_curve(const Levels& levels, bool made_grey = false, bool background_removed = false);

/// A curve as 8-bit screen values. It is built on the host, so that every back end shows the same picture.
struct ToneTable {
  ToneRange range;
  std::array<std::uint8_t, kToneLevels> levels{};
  ColourBalance balance = {};
};

std::shared_ptr<const ToneTable> tabulate(const ToneCurve& curve);

}  // namespace cairn
