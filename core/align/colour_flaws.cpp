#include "core/align/colour_flaws.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/image/error.hpp"

namespace cairn::align {
namespace {

/// How far demosaicing spreads a sample, in pixels of the frame.
constexpr int kSpread = 3;
/// Beside a flaw the sensor's other samples rise by less than this share of it; beside a star, by more.
constexpr float kSpill = 0.09F;

/// One pixel of an RGB image, and those around it.
template <class T>
struct Spot {
  std::array<const T*, 3> centres;
  std::int64_t pitch;

  float at(int channel, int x, int y) const { return centres[channel][y * pitch + x]; }
  float ground(int channel) const {
    constexpr int kFar = kSpread + 1;
    std::array rim{at(channel, -kFar, 0), at(channel, kFar, 0), at(channel, 0, -kFar), at(channel, 0, kFar)};
    const auto [lowest, highest] = std::ranges::minmax(rim);
    return (rim[0] + rim[1] + rim[2] + rim[3] - lowest - highest) / 2;
  }

  /// Each pixel keeps one channel as the sensor gave it, and around a hot pixel those stay at the background
  /// level.
  bool is_flaw() const {
    const std::array grounds{ground(0), ground(1), ground(2)};
    const auto rise = [&](int channel, int x, int y) { return at(channel, x, y) - grounds[channel]; };
    const int hot =
        std::ranges::max(std::array{0, 1, 2}, {}, [&](int channel) { return rise(channel, 0, 0); });
    float beside = 0;
    float beyond = 0;
    for (const auto& [x, y] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
      beside += std::max(std::min(rise((hot + 1) % 3, x, y), rise((hot + 2) % 3, x, y)), 0.0F) / 4;
      beyond += std::abs(rise(hot, 2 * x, 2 * y)) / 4;
    }
    return beside < kSpill * rise(hot, 0, 0) && beyond < 1.5F * kSpill * rise(hot, 0, 0);
  }
};

/// Whether the brightest pixel of a square is a flaw.
template <class T>
bool holds_flaw(const Image& image, const Rect& square) {
  const std::array planes{image.plane<T>(0).data(), image.plane<T>(1).data(), image.plane<T>(2).data()};
  const auto light = [&](std::int64_t pixel) {
    return 1.0F * planes[0][pixel] + planes[1][pixel] + planes[2][pixel];
  };
  std::int64_t brightest = square.y * image.width() + square.x;
  for (int y = square.y; y < square.bottom(); ++y) {
    for (int x = square.x; x < square.right(); ++x)
      brightest = std::ranges::max(brightest, y * image.width() + x, {}, light);
  }
  return Spot<T>{{planes[0] + brightest, planes[1] + brightest, planes[2] + brightest}, image.width()}
      .is_flaw();
}

/// Fills the square within `rim` of a pixel from the rim's rows and columns.
void paint_over(Raster& raster, int x, int y, int rim) {
  const auto between = [&](float before, float after, int offset) {
    return std::lerp(before, after, 0.5F + 0.5F * offset / rim);
  };
  for (int v = 1 - rim; v < rim; ++v) {
    for (int u = 1 - rim; u < rim; ++u) {
      raster.row(y + v)[x + u] = (between(raster.at(x - rim, y + v), raster.at(x + rim, y + v), u) +
                                  between(raster.at(x + u, y - rim), raster.at(x + u, y + rim), v)) /
                                 2;
    }
  }
}

}  // namespace

void erase_colour_flaws(const Luminance& luminance, int bin, Raster& reduced, const std::stop_token& stop) {
  const Image& image = luminance.image();
  if (image.channels() != 3) return;
  const int rim = divide_up(kSpread, bin) + 1;
  const int margin = std::max(rim, divide_up(kSpread + 2, bin));
  const auto least = static_cast<float>(5 * luminance.noise() / bin);
  for (int y = margin; y < reduced.height - margin; ++y) {
    throw_if_cancelled(stop);
    const float* row = reduced.row(y);
    const float* above = reduced.row(y - rim);
    const float* below = reduced.row(y + rim);
    for (int x = margin; x < reduced.width - margin; ++x) {
      // The lower of each two, as another flaw may be near.
      const float around = std::max(std::min(row[x - rim], row[x + rim]), std::min(above[x], below[x]));
      if (!(row[x] > around + least)) continue;
      if (row[x] < std::max({row[x - 1], row[x + 1], reduced.at(x, y - 1), reduced.at(x, y + 1)})) continue;
      const Rect square = Rect{x * bin, y * bin, bin, bin}.grown(1);
      if (with_sample_type(image.type(), [&]<class T>(T) { return holds_flaw<T>(image, square); }))
        paint_over(reduced, x, y, rim);
    }
  }
}

}  // namespace cairn::align
