#include "core/ops/sky_colour.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/ops/quantile.hpp"

namespace cairn {
namespace {

/// One star is sought in each of up to kTilesAcross² tiles, which bounds the time for any size of image.
constexpr std::int64_t kTile = 32;
constexpr std::int64_t kTilesAcross = 36;
/// A star's light is summed within kAperture of its peak, less the sky at kRing.
constexpr int kAperture = 4;
constexpr int kRing = 8;
constexpr std::size_t kFewestStars = 5;
/// No sensor and no sky tints stars more than this; stained spots do.
constexpr double kStrongestCast = 6;
constexpr double kWidestScatter = 2.5;

struct Star {
  std::array<double, 3> light{};
  double peak = 0;
};

template <class T>
std::optional<Star> star_at(const Image& image, std::int64_t centre, double background, double faintest) {
  const std::int64_t width = image.width();
  Star star;
  std::vector<double> ring;
  for (const int channel : {1, 0, 2}) {
    const T* const peak = &image.plane<T>(channel)[centre];
    ring.clear();
    for (int i = -kRing; i < kRing; ++i) {
      for (const std::int64_t offset :
           {i - kRing * width, kRing * width - i, i * width + kRing, -i * width - kRing}) {
        if (!std::isfinite(static_cast<double>(peak[offset]))) return std::nullopt;
        ring.push_back(peak[offset]);
      }
    }
    const double sky = quantile(ring, 0.5);
    const double height = *peak - sky;
    for (int y = -kAperture; y <= kAperture; ++y) {
      for (int x = -kAperture; x <= kAperture; ++x) star.light[channel] += peak[y * width + x] - sky;
    }
    if (!(star.light[channel] > 0) || !std::isfinite(star.light[channel])) return std::nullopt;
    star.peak = std::max<double>(star.peak, *peak);
    if (channel != 1) continue;
    const bool stands_alone = quantile(ring, 0.9) - background < height / 2;
    const bool hot_pixel = star.light[channel] < 2.5 * height;
    if (!stands_alone || hot_pixel || height <= faintest) return std::nullopt;
  }
  return star;
}

template <class T>
std::vector<Star> find_stars(const Image& image, double background, double faintest) {
  const std::span<const T> green = image.plane<T>(1);
  const std::int64_t width = image.width();
  const std::int64_t right = width - kRing;
  const std::int64_t bottom = image.height() - kRing;
  std::vector<Star> stars;
  for (std::int64_t top = kRing; top < bottom; top += std::max(kTile, bottom / kTilesAcross)) {
    for (std::int64_t left = kRing; left < right; left += std::max(kTile, right / kTilesAcross)) {
      std::int64_t brightest = top * width + left;
      T peak = green[brightest];
      for (std::int64_t y = top; y < std::min(top + kTile, bottom); ++y) {
        for (std::int64_t i = y * width + left; i < y * width + std::min(left + kTile, right); ++i) {
          if (green[i] > peak) peak = green[brightest = i];
        }
      }
      if (!(peak - background > faintest)) continue;
      if (const auto star = star_at<T>(image, brightest, background, faintest)) stars.push_back(*star);
    }
  }
  return stars;
}

}  // namespace

std::optional<std::array<double, 3>> balance_on_stars(const Image& image,
                                                      const std::array<double, 3>& background,
                                                      double faintest) {
  std::vector<Star> stars;
  with_sample_type(image.type(), [&]<class T>(T) { stars = find_stars<T>(image, background[1], faintest); });
  if (stars.size() < kFewestStars) return std::nullopt;
  // The brightest may be clipped, and the faintest are mostly noise.
  std::ranges::sort(stars, {}, &Star::peak);
  const double clipped = 0.95 * stars.back().peak;
  while (stars.size() > kFewestStars && stars.back().peak >= clipped) stars.pop_back();
  if (stars.size() > 4 * kFewestStars) stars.erase(stars.begin(), stars.begin() + std::ssize(stars) / 2);

  std::array<double, 3> gains{1, 1, 1};
  for (const int channel : {0, 2}) {
    std::vector<double> ratios(stars.size());
    std::ranges::transform(stars, ratios.begin(),
                           [&](const Star& star) { return star.light[1] / star.light[channel]; });
    if (quantile(ratios, 0.75) > kWidestScatter * quantile(ratios, 0.25)) return std::nullopt;
    gains[channel] = quantile(ratios, 0.5);
  }
  const auto [least, most] = std::ranges::minmax(gains);
  if (most > kStrongestCast * least) return std::nullopt;
  for (double& gain : gains) gain /= least;
  return gains;
}

}  // namespace cairn
