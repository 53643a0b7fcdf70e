#include "core/align/colour_flaws.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/image/error.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn::align {
namespace {

/// How far demosaicing spreads a sample, in pixels of the frame.
constexpr int kSpread = 3;
/// Beside a flaw the sensor's other samples rise by less than this share of it; beside a star, by more.
constexpr float kSpill = 0.09F;

/// One pixel of an RGB image, and those around it.
struct Neighbourhood {
  std::array<const float*, 3> centres;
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
bool holds_flaw(const Planes& planes, const Rect& square) {
  const auto light = [&](const float* red) { return red[0] + red[planes.step] + red[2 * planes.step]; };
  const float* brightest = planes.at(square.x, square.y, 0);
  for (int y = square.y; y < square.bottom(); ++y) {
    for (int x = square.x; x < square.right(); ++x) {
      if (light(planes.at(x, y, 0)) > light(brightest)) brightest = planes.at(x, y, 0);
    }
  }
  return Neighbourhood{{brightest, brightest + planes.step, brightest + 2 * planes.step}, planes.first.pitch}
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
  constexpr int kBandRows = 24;
  const Rect whole = bounds(luminance.shape());
  if (luminance.shape().channels != 3) return;
  const int rim = divide_up(kSpread, bin) + 1;
  const int margin = std::max(rim, divide_up(kSpread + 2, bin));
  const auto least = static_cast<float>(5 * luminance.noise() / bin);
  int asked = 0;
  for (int y = margin; y < reduced.height - margin; ++y) {
    throw_if_cancelled(stop);
    if (y % kBandRows == 0) asked = 0;
    const float* row = reduced.row(y);
    const float* above = reduced.row(y - rim);
    const float* below = reduced.row(y + rim);
    const auto stands_out = [&](int x) {
      // The lower of each two, as another flaw may be near.
      return row[x] > larger(smaller(row[x - rim], row[x + rim]), smaller(above[x], below[x])) + least;
    };
    const int end = reduced.width - margin;
    for (int x = margin; x < end; ++x) {
      // In a sky most runs have no such pixel, which a vector loop shows soonest.
      for (constexpr int kRun = 32; x % kRun == 0 && x + kRun < end; x += kRun) {
        int any = 0;
        for (int i = 0; i < kRun; ++i) any |= static_cast<int>(stands_out(x + i));
        if (any != 0) break;
      }
      if (!stands_out(x)) continue;
      if (row[x] < std::max({row[x - 1], row[x + 1], reduced.at(x, y - 1), reduced.at(x, y + 1)})) continue;
      const Rect square = Rect{x * bin, y * bin, bin, bin}.grown(1);
      // A photograph has so many peaks that developing a whole band is quicker than doing so around each.
      const Rect band{0, y * bin, whole.width, (kBandRows - y % kBandRows) * bin};
      const bool many = ++asked > whole.width * bin / 64;
      if (holds_flaw(luminance.channels((many ? band.grown(1) : square).grown(kSpread + 1).clipped(whole)),
                     square))
        paint_over(reduced, x, y, rim);
    }
  }
}

}  // namespace cairn::align
