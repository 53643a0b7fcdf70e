#include <algorithm>
#include <cmath>
#include <map>

#include "core/align/body.hpp"
#include "core/align/matchers.hpp"
#include "core/align/pair_moments.hpp"
#include "core/image/error.hpp"

namespace cairn::align {
namespace {

constexpr double kLeastBodyCorrelation = 0.9;
/// The smaller of two views of one body has at least this share of the larger one's area.
constexpr double kSameBodyArea = 0.6;

/// Pearson's, between a window of the reference and the same window of the frame after a shift.
double window_correlation(const Raster& reference, const Raster& frame, const Rect& window, int across,
                          int down) {
  const Rect shared = window.clipped({0, 0, reference.width, reference.height})
                          .clipped({-across, -down, frame.width, frame.height});
  PairMoments moments;
  for (int y = shared.y; y < shared.bottom(); ++y) {
    for (int x = shared.x; x < shared.right(); ++x)
      moments.add(reference.at(x, y), frame.at(x + across, y + down));
  }
  return moments.correlation();
}

}  // namespace

Match match_body(const Sketch& reference, const Sketch& frame, const std::stop_token& stop) {
  const Level& level = reference.levels.front();
  const std::optional<Body> own = find_body(level);
  const std::optional<Body> other = own ? find_body(frame.levels.front()) : std::nullopt;
  if (!other || static_cast<double>(std::min(own->area, other->area)) <
                    kSameBodyArea * static_cast<double>(std::max(own->area, other->area)))
    return {};

  std::map<std::pair<int, int>, double> known;
  const auto at = [&](int across, int down) {
    const auto [entry, is_new] = known.try_emplace({across, down}, 0);
    throw_if_cancelled(stop);
    if (is_new)
      entry->second =
          window_correlation(level.raster, frame.levels.front().raster, own->box.grown(8), across, down);
    return entry->second;
  };
  auto x = static_cast<int>(std::lround(other->centre.x - own->centre.x));
  auto y = static_cast<int>(std::lround(other->centre.y - own->centre.y));
  for (bool higher = true; higher;) {
    higher = false;
    for (const auto& [across, down] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
      if (at(x + across, y + down) <= at(x, y)) continue;
      x += across;
      y += down;
      higher = true;
    }
  }
  const double top = at(x, y);
  if (top < kLeastBodyCorrelation) return {};

  // The vertex of a paraboloid, since a crescent's or a ring's peak lies askew.
  const double slope_x = (at(x + 1, y) - at(x - 1, y)) / 2;
  const double slope_y = (at(x, y + 1) - at(x, y - 1)) / 2;
  const double xx = 2 * top - at(x + 1, y) - at(x - 1, y);
  const double yy = 2 * top - at(x, y + 1) - at(x, y - 1);
  const double xy = (at(x + 1, y - 1) + at(x - 1, y + 1) - at(x + 1, y + 1) - at(x - 1, y - 1)) / 4;
  const double determinant = xx * yy - xy * xy;
  if (!(determinant > 0)) return {};
  const double across = x + std::clamp((yy * slope_x - xy * slope_y) / determinant, -1.0, 1.0);
  const double down = y + std::clamp((xx * slope_y - xy * slope_x) / determinant, -1.0, 1.0);
  return {translation(-across * level.scale, -down * level.scale), {}, top};
}

}  // namespace cairn::align
