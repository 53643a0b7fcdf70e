#include "core/align/body.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cairn::align {
namespace {

/// A star covers fewer pixels.
constexpr std::int64_t kSmallestBody = 24;
/// The edge lies at this share of the way from the ground to the peak, below the Moon's seas and Saturn's
/// rings.
constexpr float kBodyEdge = 0.25F;
/// Moons, and peaks beyond the terminator, may hold the rest of the light.
constexpr double kLeastOwnLight = 0.8;

/// The level of a body's edge, if what lies below it is an even ground.
std::optional<float> edge_level(const Level& level, float peak) {
  const Raster& raster = level.raster;
  auto stride = std::max<std::size_t>(1, raster.values.size() / 5000);
  while (std::gcd(stride, raster.width) != 1) ++stride;
  std::vector<float> values;
  for (std::size_t i = 0; i < raster.values.size(); i += stride) {
    if (!std::isnan(raster.values[i])) values.push_back(raster.values[i]);
  }
  const float ground = quantile(values, 0.1);
  const float height = peak - ground;
  const float edge = ground + kBodyEdge * height;
  const std::size_t all = values.size();
  std::erase_if(values, [&](float value) { return value > edge; });
  const bool even = quantile(values, 0.7) - ground < 0.04 * height + 2.5 * level.noise;
  if (!(height > 12 * level.noise) || 5 * values.size() < all || !even) return std::nullopt;
  return edge;
}

/// The first and last pixel of a body in one row or column.
struct Chord {
  int first = std::numeric_limits<int>::max();
  int last = -1;

  void add(int place) {
    first = std::min(first, place);
    last = std::max(last, place);
  }
};

void add_ends(const std::vector<Chord>& chords, int length, bool are_rows, std::vector<Point>& outline) {
  for (std::size_t line = 0; line < chords.size(); ++line) {
    const auto across = static_cast<double>(line);
    for (const int end : {chords[line].first, chords[line].last}) {
      if (end > 0 && end < length - 1)
        outline.push_back(are_rows ? Point{1.0 * end, across} : Point{across, 1.0 * end});
    }
  }
}

}  // namespace

std::optional<Body> find_body(const Level& level) {
  const Raster& raster = level.raster;
  float peak = -INFINITY;
  std::size_t brightest = 0;
  for (std::size_t i = 0; i < raster.values.size(); ++i) {
    if (raster.values[i] > peak) peak = raster.values[brightest = i];
  }
  const std::optional<float> edge = edge_level(level, peak);
  if (!edge) return std::nullopt;

  // A flood fill from the peak.
  Body body;
  double light = 0;
  std::vector<Chord> rows(raster.height);
  std::vector<Chord> columns(raster.width);
  Chord across;
  Chord down;
  std::vector<bool> reached(raster.values.size());
  std::vector<std::pair<int, int>> front;
  const auto reach = [&](int x, int y) {
    if (x < 0 || y < 0 || x >= raster.width || y >= raster.height || !(raster.at(x, y) > *edge)) return;
    const std::size_t index = static_cast<std::size_t>(y) * raster.width + x;
    if (!reached[index]) front.emplace_back(x, y);
    reached[index] = true;
  };
  reach(static_cast<int>(brightest % raster.width), static_cast<int>(brightest / raster.width));
  while (!front.empty()) {
    const auto [x, y] = front.back();
    front.pop_back();
    const double own = raster.at(x, y) - *edge;
    light += own;
    body.centre = {body.centre.x + own * x, body.centre.y + own * y};
    ++body.area;
    rows[y].add(x);
    columns[x].add(y);
    across.add(x);
    down.add(y);
    for (const auto& [u, v] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) reach(x + u, y + v);
  }
  double all_light = 0;
  for (const float value : raster.values) all_light += value > *edge ? value - *edge : 0;
  if (body.area < kSmallestBody || !(light >= kLeastOwnLight * all_light)) return std::nullopt;

  body.centre = {body.centre.x / light, body.centre.y / light};
  body.box = {across.first, down.first, across.last - across.first + 1, down.last - down.first + 1};
  add_ends(rows, raster.width, true, body.outline);
  add_ends(columns, raster.height, false, body.outline);
  return body;
}

}  // namespace cairn::align
