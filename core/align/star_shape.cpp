// Adaptive moments: Bernstein and Jarvis, "Shapes and shears, stars and smears", 2002.

#include "core/align/star_shape.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/cpu/measure_hwy.hpp"
#include "core/image/maths.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn::align {
namespace {

constexpr double kWidthPerDeviation = 2.35482;
/// Standard deviations in pixels. A narrower window would pull centres towards the middles of pixels.
constexpr double kSmallestWindow = 1.1;
constexpr double kLargestWindow = 14;
constexpr double kNarrowestStar = 0.42;
constexpr double kLeastRoundness = 0.2;

/// A star's surroundings, less their background.
struct Cutout {
  Rect area;
  Raster values;
  /// How much the rim varies.
  float unevenness = 0;
};

int reach_for(double size) {
  return static_cast<int>(std::ceil(3.5 * size)) + 1;
}

std::optional<Cutout> cut_out(const Luminance& luminance, Point centre, int reach) {
  const Rect middle{static_cast<int>(std::lround(centre.x)), static_cast<int>(std::lround(centre.y)), 1, 1};
  const Rect frame = bounds(luminance.shape());
  if (!frame.contains(middle.grown(reach * 2 / 3 + 1))) return std::nullopt;
  const Rect outer = middle.grown(reach + 1).clipped(frame);
  Raster raw = luminance.window(outer);
  close_holes(raw);
  Cutout cutout{outer.grown(-1), Raster(outer.width - 2, outer.height - 2)};
  Raster& values = cutout.values;
  std::vector<float> rim;
  for (int y = 0; y < values.height; ++y) {
    float* row = values.row(y);
    cpu::suppress_outliers(raw.row(y) + 1, raw.row(y + 1) + 1, raw.row(y + 2) + 1, values.width, row);
    for (int x = 0; x < values.width; ++x) {
      if (std::isnan(row[x])) return std::nullopt;
      if (x == 0 || y == 0 || x == values.width - 1 || y == values.height - 1) rim.push_back(row[x]);
    }
  }
  // A narrow star's peak looks like a hot pixel, so it is put back.
  values.row(middle.y - cutout.area.y)[middle.x - cutout.area.x] =
      raw.at(middle.x - outer.x, middle.y - outer.y);
  cutout.unevenness = quantile(rim, 0.8) - quantile(rim, 0.2);
  const float background = quantile(rim, 0.5);
  for (float& value : values.values) value -= background;
  return cutout;
}

/// Under the window: the sum, the mean offset from its centre, and the covariance.
struct Moments {
  double sum = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
};

Moments moments(const Cutout& cutout, Point centre, double size) {
  const auto window = [&](double offset) {
    return static_cast<float>(maths::exp(-offset * offset / (2 * size * size)));
  };
  const double left = cutout.area.x - centre.x;
  std::vector<float> across(cutout.area.width);
  for (int x = 0; x < cutout.area.width; ++x) across[x] = window(left + x);
  Moments total;
  for (int y = 0; y < cutout.area.height; ++y) {
    const float* row = cutout.values.row(y);
    std::array<double, 3> sums{};
    for (int x = 0; x < cutout.area.width; ++x) {
      const double value = row[x] * across[x];
      sums[0] += value;
      sums[1] += value * (left + x);
      sums[2] += value * (left + x) * (left + x);
    }
    const double down = cutout.area.y + y - centre.y;
    const double weight = window(down);
    total.sum += weight * sums[0];
    total.x += weight * sums[1];
    total.y += weight * sums[0] * down;
    total.xx += weight * sums[2];
    total.xy += weight * sums[1] * down;
    total.yy += weight * sums[0] * down * down;
  }
  const double x = total.x / total.sum;
  const double y = total.y / total.sum;
  return {total.sum,
          x,
          y,
          total.xx / total.sum - x * x,
          total.xy / total.sum - x * y,
          total.yy / total.sum - y * y};
}

std::optional<Star> star_from(const Moments& seen, Point centre, double size, const Cutout& cutout,
                              double noise) {
  const double mean = (seen.xx + seen.yy) / 2;
  const double half_gap = std::sqrt((seen.xx - mean) * (seen.xx - mean) + seen.xy * seen.xy);
  const double window = size * size;
  if (mean <= half_gap || mean + half_gap >= window) return std::nullopt;
  // A Gaussian under a Gaussian window looks narrower, by a known amount.
  const auto unwindowed = [&](double variance) { return std::sqrt(variance * window / (window - variance)); };
  const double longest = unwindowed(mean + half_gap);
  const double shortest = unwindowed(mean - half_gap);
  if (shortest < kNarrowestStar || shortest < kLeastRoundness * longest) return std::nullopt;

  const double variance = longest * shortest;
  const double flux = seen.sum * (window + variance) / window;
  const double peak = flux / (2 * std::numbers::pi * variance);
  if (cutout.unevenness > 0.15 * peak + 2.5 * noise) return std::nullopt;
  const double error = std::sqrt(8 * std::numbers::pi) * variance * noise / flux;
  return Star{centre, error, flux, kWidthPerDeviation * std::sqrt(variance), shortest / longest};
}

}  // namespace

std::optional<Star> measure_star(const Luminance& luminance, Point near, double size) {
  Point centre = near;
  size = std::clamp(size, kSmallestWindow, kLargestWindow);
  // Cutouts mostly stay within this, which is then developed only once.
  const Rect around =
      Rect{static_cast<int>(near.x), static_cast<int>(near.y), 1, 1}.grown(reach_for(size) + 3);
  luminance.channels(around.clipped(bounds(luminance.shape())));
  std::optional<Cutout> cutout;
  std::array<long, 3> cut_for{};
  for (int pass = 0; pass < 24; ++pass) {
    // The cutout follows the window at first, then holds still so that the rest can settle.
    const std::array<long, 3> wanted{std::lround(centre.x), std::lround(centre.y), reach_for(size)};
    if (!cutout || (wanted != cut_for && pass < 8)) cutout = cut_out(luminance, centre, reach_for(size));
    if (!cutout) return std::nullopt;
    cut_for = wanted;
    const Moments seen = moments(*cutout, centre, size);
    const double variance = (seen.xx + seen.yy) / 2;
    if (!(seen.sum > 0 && variance > 0)) return std::nullopt;

    const double stride = 1 / (1 - std::min(variance / (size * size), 0.5));
    centre = {centre.x + stride * seen.x, centre.y + stride * seen.y};
    const double next_size = std::max(std::sqrt(2 * variance), kSmallestWindow);
    if (next_size > kLargestWindow ||
        std::abs(centre.x - near.x) + std::abs(centre.y - near.y) > 3 * size + 2)
      return std::nullopt;
    if (std::abs(seen.x) + std::abs(seen.y) < 0.002 * size && std::abs(next_size - size) < 0.02 * size)
      return star_from(seen, centre, size, *cutout, luminance.noise());
    size = next_size;
  }
  return std::nullopt;
}

bool has_one_colour(const Luminance& luminance, const Star& star) {
  constexpr int kRim = 3;
  const Rect middle{static_cast<int>(std::lround(star.centre.x)),
                    static_cast<int>(std::lround(star.centre.y)), 1, 1};
  if (luminance.shape().channels != 3 || star.width > 3 ||
      !bounds(luminance.shape()).contains(middle.grown(kRim)))
    return false;
  const Planes& planes = luminance.channels(middle.grown(kRim));
  std::array<double, 3> fluxes{};
  for (int channel = 0; channel < 3; ++channel) {
    // The 25 pixels within, against the 24 of the rim.
    for (int y = -kRim; y <= kRim; ++y) {
      for (int x = -kRim; x <= kRim; ++x) {
        const bool on_rim = std::max(std::abs(x), std::abs(y)) == kRim;
        fluxes[channel] += *planes.at(middle.x + x, middle.y + y, channel) / (on_rim ? -24.0 : 25.0);
      }
    }
  }
  const double brightest = std::ranges::max(fluxes);
  return fluxes[0] + fluxes[1] + fluxes[2] - brightest < 0.5 * brightest;
}

}  // namespace cairn::align
