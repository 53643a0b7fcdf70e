#include "core/align/body.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include "core/image/plane.hpp"

namespace cairn::align {
namespace {

/// A star covers fewer pixels.
constexpr std::int64_t kSmallestBody = 24;
/// The edge lies at this share of the way from the ground to the peak, below the Moon's seas and Saturn's
/// rings.
constexpr float kBodyEdge = 0.25F;
/// Moons, and peaks beyond the terminator, may hold the rest of the light.
constexpr double kLeastOwnLight = 0.8;

/// Separate totals let the compiler vectorise a loop over floats.
constexpr std::size_t kTotals = 16;

template <class Add>
std::array<float, kTotals> fold_in_lanes(std::span<const float> values, float start, const Add& add) {
  std::array<float, kTotals> totals{};
  totals.fill(start);
  std::size_t i = 0;
  for (; i + kTotals <= values.size(); i += kTotals) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < kTotals; ++lane) totals[lane] = add(totals[lane], values[i + lane]);
  }
  for (; i < values.size(); ++i) totals[0] = add(totals[0], values[i]);
  return totals;
}

float highest_of(std::span<const float> values) {
  return std::ranges::max(
      fold_in_lanes(values, -INFINITY, [](float most, float value) { return larger(most, value); }));
}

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
  const float peak = highest_of(raster.values);
  const std::optional<float> edge = edge_level(level, peak);
  if (!edge) return std::nullopt;

  // A flood fill from the peak, by runs along the rows.
  Body body;
  double light = 0;
  std::vector<Chord> rows(raster.height);
  std::vector<Chord> columns(raster.width);
  Chord across;
  Chord down;
  std::vector<std::uint8_t> reached(raster.values.size());
  const auto is_open = [&, rim = *edge](int x, int y) {
    return raster.at(x, y) > rim && reached[static_cast<std::size_t>(y) * raster.width + x] == 0;
  };
  const auto brightest = std::ranges::find(raster.values, peak) - raster.values.begin();
  std::vector<std::pair<int, int>> seeds{{brightest % raster.width, brightest / raster.width}};
  while (!seeds.empty()) {
    const auto [seed, y] = seeds.back();
    seeds.pop_back();
    if (!is_open(seed, y)) continue;
    int first = seed;
    int last = seed;
    while (first > 0 && is_open(first - 1, y)) --first;
    while (last + 1 < raster.width && is_open(last + 1, y)) ++last;
    std::fill_n(reached.begin() + std::int64_t{y} * raster.width + first, last - first + 1, 1);
    double run_light = 0;
    double moment = 0;
    for (int x = first; x <= last; ++x) {
      const double own = raster.at(x, y) - *edge;
      run_light += own;
      moment += own * x;
      columns[x].add(y);
    }
    light += run_light;
    body.centre = {body.centre.x + moment, body.centre.y + run_light * y};
    body.area += last - first + 1;
    for (const int end : {first, last}) {
      rows[y].add(end);
      across.add(end);
    }
    down.add(y);
    for (const int next : {y - 1, y + 1}) {
      bool in_run = false;
      for (int x = first; next >= 0 && next < raster.height && x <= last; ++x) {
        if (const bool open = is_open(x, next); std::exchange(in_run, open) != open && open)
          seeds.emplace_back(x, next);
      }
    }
  }
  double all_light = 0;
  for (int y = 0; y < raster.height; ++y) {
    const auto add = [rim = *edge](float total, float value) {
      return total + (value > rim ? value - rim : 0);
    };
    for (const float part : fold_in_lanes({raster.row(y), static_cast<std::size_t>(raster.width)}, 0, add))
      all_light += part;
  }
  if (body.area < kSmallestBody || !(light >= kLeastOwnLight * all_light)) return std::nullopt;

  body.centre = {body.centre.x / light, body.centre.y / light};
  body.box = {across.first, down.first, across.last - across.first + 1, down.last - down.first + 1};
  add_ends(rows, raster.width, true, body.outline);
  add_ends(columns, raster.height, false, body.outline);
  return body;
}

}  // namespace cairn::align
