#include "core/scene/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/image/maths.hpp"
#include "core/ops/tone.hpp"

namespace cairn::scene {
namespace {

using align::Raster;

constexpr int kWindowSide = 64;
constexpr int kWindowsAcross = 7;
/// Interpolating and averaging good frames leaves less than this factor between the fine and the coarse
/// slope.
constexpr double kClearlySofter = 1.4;
/// Two equal copies of a picture, side by side, each explain half of their mean.
constexpr double kLeastExplained = 0.62;

/// Sums of products of a stack's and a frame's detail, in one band of a Laplacian pyramid.
struct Band {
  double stack = 0;
  double both = 0;
  double frame = 0;

  /// The regression of the frame on the stack. A frame's noise leaves it alone, so it is 1 for a faithful
  /// stack and grows as the stack weakens the band.
  double slope() const { return both / stack; }
};

Raster detail_of(const Raster& level) {
  Raster detail = level;
  align::soften(detail);
  align::soften(detail);
  std::ranges::transform(level.values, detail.values, detail.values.begin(), std::minus());
  return detail;
}

/// As means over the pixels.
Band band_of(const Raster& stack, const Raster& frame) {
  const Raster own = detail_of(stack);
  const Raster other = detail_of(frame);
  const double share = 1 / static_cast<double>(own.values.size());
  Band band;
  for (std::size_t i = 0; i < own.values.size(); ++i) {
    band.stack += share * own.values[i] * own.values[i];
    band.both += share * own.values[i] * other.values[i];
    band.frame += share * other.values[i] * other.values[i];
  }
  return band;
}

struct Window {
  Band fine;
  Band middle;
  Band coarse;
  /// The variance of a pixel's noise in the frame.
  double noise = 0;
  double brightness = 1;
};

/// From the median of Immerkær's residual, which edges hardly reach.
double noise_variance(const Raster& frame) {
  std::vector<float> residuals;
  for (int y = 1; y + 1 < frame.height; y += 3) {
    for (int x = 1; x + 1 < frame.width; x += 2) {
      const auto bend = [&](int row) {
        return frame.at(x - 1, row) - 2 * frame.at(x, row) + frame.at(x + 1, row);
      };
      residuals.push_back(std::abs(bend(y - 1) - 2 * bend(y) + bend(y + 1)) / 6);
    }
  }
  return maths::pow(1.4826 * align::quantile(residuals, 0.5), 2);
}

std::optional<Window> measure_window(const Raster& stack, const Raster& frame) {
  const double own = std::accumulate(stack.values.begin(), stack.values.end(), 0.0);
  const double other = std::accumulate(frame.values.begin(), frame.values.end(), 0.0);
  if (!std::isfinite(own + other)) return std::nullopt;
  const Raster half_stack = align::halved(stack);
  const Raster half_frame = align::halved(frame);
  return Window{band_of(stack, frame), band_of(half_stack, half_frame),
                band_of(align::halved(half_stack), align::halved(half_frame)), noise_variance(frame),
                other > 0 ? own / other : 1};
}

/// The window around a cell's steepest place, since a planet or a star may fill little of it.
Rect window_in(const Image& stack, const Rect& cell) {
  constexpr int kProbes = 24;
  const int step = std::max(2, std::max(cell.width, cell.height) / kProbes);
  const int channel = stack.channels() == 3 ? 1 : 0;
  double steepest = 0;
  int centre_x = cell.x + cell.width / 2;
  int centre_y = cell.y + cell.height / 2;
  for (int y = cell.y; y + step < cell.bottom(); y += step) {
    for (int x = cell.x; x + step < cell.right(); x += step) {
      const double here = stack.at(x, y, channel);
      const double slope =
          std::abs(stack.at(x + step, y, channel) - here) + std::abs(stack.at(x, y + step, channel) - here);
      if (slope > steepest)
        std::tie(steepest, centre_x, centre_y) = std::tuple(slope, x + step / 2, y + step / 2);
    }
  }
  return {std::clamp(centre_x - kWindowSide / 2, 0, static_cast<int>(stack.width()) - kWindowSide),
          std::clamp(centre_y - kWindowSide / 2, 0, static_cast<int>(stack.height()) - kWindowSide),
          kWindowSide, kWindowSide};
}

/// Noise of variance 1 leaves about 0.017 in the middle band. Demosaicing and compression move noise from the
/// finest scale, where it is measured, to that one.
double middle_noise(const Window& window) {
  return 0.05 * window.noise;
}

}  // namespace

Raster luminance_in(const Image& image, const Rect& part, double gain) {
  Raster light(part.width, part.height);
  const auto share = static_cast<float>(gain / image.channels());
  std::ranges::fill(light.values, 0.0F);
  with_sample_type(image.type(), [&]<class T>(T) {
    const std::span<const T> alpha = image.alpha<T>();
    for (int y = 0; y < part.height; ++y) {
      const std::int64_t first = (part.y + y) * image.width() + part.x;
      for (int channel = 0; channel < image.channels(); ++channel) {
        const T* samples = image.plane<T>(channel).data() + first;
        for (int x = 0; x < part.width; ++x) light.row(y)[x] += share * samples[x];
      }
      for (int x = 0; x < part.width && !alpha.empty(); ++x) {
        if (alpha[first + x] == 0) light.row(y)[x] = NAN;
      }
    }
  });
  return light;
}

Comparison compare(const Image& stack, const std::function<Raster(const Rect&)>& frame) {
  const auto width = static_cast<int>(stack.width());
  const auto height = static_cast<int>(stack.height());
  const int columns = std::min(kWindowsAcross, width / kWindowSide);
  const int rows = std::min(kWindowsAcross, height / kWindowSide);
  const double gain = 1 / full_scale(stack);
  std::vector<Window> windows;
  double strongest = 0;
  for (int cell = 0; cell < columns * rows; ++cell) {
    const Rect part = window_in(stack, {cell % columns * (width / columns), cell / columns * (height / rows),
                                        width / columns, height / rows});
    const std::optional<Window> window = measure_window(luminance_in(stack, part, gain), frame(part));
    // A hot pixel is far stronger in the fine band than anything that came through a lens.
    if (!window || !(window->middle.frame > 5 * middle_noise(*window)) ||
        window->fine.frame - window->noise > 25 * window->middle.frame)
      continue;
    windows.push_back(*window);
    strongest = std::max(strongest, window->coarse.frame);
  }
  // Beside real detail, the blocks that compression leaves in an empty sky count for nothing.
  std::erase_if(windows, [&](const Window& window) { return window.coarse.frame < 0.005 * strongest; });
  if (windows.empty()) return {};

  Comparison comparison{.windows = windows.size()};
  const auto weight = [](const Window& window) { return std::sqrt(std::sqrt(window.coarse.frame)); };
  double all = 0;
  for (const Window& window : windows) all += weight(window);
  std::vector<float> brightnesses;
  for (const Window& window : windows) {
    const double share = weight(window) / all;
    const Band& middle = window.middle;
    const double explained =
        middle.both > 0 ? middle.both * middle.slope() / (middle.frame - middle_noise(window)) : 0;
    const double softening = std::max(window.fine.slope(), middle.slope()) / window.coarse.slope();
    if (softening > kClearlySofter) comparison.softer += share;
    if (explained < kLeastExplained) {
      // Where the frame is out of focus and the stack is not, they differ without any ghost.
      const bool gained = window.fine.stack > window.fine.frame && middle.stack > middle.frame &&
                          window.coarse.both > 0.8 * std::sqrt(window.coarse.stack * window.coarse.frame);
      (gained ? comparison.sharper : comparison.ghosted) += share;
    } else if (softening < 0.8) {
      comparison.sharper += share;
    }
    brightnesses.push_back(static_cast<float>(window.brightness));
  }
  comparison.brightness = align::quantile(brightnesses, 0.5);
  return comparison;
}

}  // namespace cairn::scene
