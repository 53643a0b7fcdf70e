#pragma once

#include <list>
#include <optional>

#include "core/canvas/canvas.hpp"
#include "core/steps/sheet.hpp"

namespace cairn {

/// Which patches show nothing but background, and the degree of the polynomial that they follow.
struct SkyPatches {
  std::vector<bool> marks;
  int degree = 0;
};

/// Small squares from an even grid over an image, at full resolution, side by side in one float image.
struct Patches {
  Image mosaic;
  int side = 1;
  /// In the image, row by row.
  std::vector<Point> centres;
  /// For each channel, each patch's median; NaN if half of it is missing.
  std::vector<std::vector<float>> medians;
  /// Kept here once it is found, since that takes longer than a slider can wait.
  mutable std::optional<SkyPatches> sky = {};

  int across() const { return static_cast<int>(mosaic.width()) / side; }
  /// Without those that are not finite.
  std::vector<float> values(int channel) const;
  /// 0 if there are no values.
  double quantile(int channel, double share) const;
};

/// The deviation of white noise that would make neighbouring blocks of this size differ as they do, in the
/// sum of the channels with these weights.
double noise_in(const Patches& patches, std::span<const float> weights, int block = 1);

/// Measures one source and the sheets that are made from it. It works on the CPU and looks at the same
/// pixels whatever the device, the tiles or the view, so a step does the same everywhere.
class Gauge {
 public:
  /// A quick look serves for levels and noise; a close one shows how they vary over the image.
  enum class Look { quick, close };

  explicit Gauge(std::shared_ptr<const Image> source) : source_(std::move(source)) {}

  const Image& source() const { return *source_; }
  /// It lasts until the next call.
  const Patches& patches(const Sheet& sheet, Look look);
  /// Of the source.
  const Levels& levels();
  /// The lowest and highest finite sample in a channel of the source.
  std::array<double, 2> extremes(int channel);
  /// The level at which the sheet's brightest parts are white in every channel.
  double peak(const Sheet& sheet);

  /// For the calls that follow.
  std::stop_token stop;

 private:
  struct Taken {
    Passes passes;
    Look look;
    Patches patches;
  };

  std::shared_ptr<const Image> source_;
  std::unique_ptr<Canvas> canvas_;
  std::optional<Levels> levels_;
  std::list<Taken> taken_;
  std::vector<std::array<double, 2>> extremes_;
};

}  // namespace cairn
