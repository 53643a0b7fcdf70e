#include "core/stack/lights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ops/quantile.hpp"

namespace cairn {
namespace {

/// From an aperture's middle to its ring, in cells.
constexpr int kRing = 3;
constexpr std::size_t kMostLights = 400;
/// In an aperture's noises. Noise lifts fainter lights over the limit, which would bias the gain.
constexpr double kFaintestLight = 8;
/// A star that is 1.5 pixels wide at half its height has 0.39 of its light in one pixel.
constexpr double kHotPixelShare = 0.45;

bool has_room_for_aperture(const Cells& cells, int cell) {
  const int x = cell % cells.columns;
  const int y = cell / cells.columns;
  return x >= kRing && y >= kRing && x + kRing < cells.columns && y + kRing < cells.rows;
}

/// Of equal cells, the first counts.
bool is_highest_around(const Cells& cells, int cell) {
  const std::vector<float>& means = cells.grey().means;
  for (int reach = 1; reach < kRing; ++reach) {
    for (int dy = -reach; dy <= reach; ++dy) {
      for (int dx = -reach; dx <= reach; ++dx) {
        const int other = cell + dy * cells.columns + dx;
        if (other < cell ? !(means[cell] > means[other]) : !(means[cell] >= means[other])) return false;
      }
    }
  }
  return true;
}

bool is_hot_pixel(const Cells& cells, int cell, double light) {
  constexpr int kApertureCells = (2 * kRing - 1) * (2 * kRing - 1);
  // The peak is that of any channel, so it stands on the brightest one's ground.
  float ground = cells.layers.front().means[cell + kRing];
  for (const Cells::Layer& layer : cells.layers) ground = larger(ground, layer.means[cell + kRing]);
  const double flux = light * kApertureCells * cells.size * cells.size;
  return cells.peaks[cell] - ground > kHotPixelShare * flux;
}

/// Marks the 4-connected cells above `limit` that `seed` belongs to.
std::vector<bool> flood_from(const Cells& cells, int seed, double limit) {
  std::vector<bool> reached(cells.count());
  std::vector<int> waiting{seed};
  while (!waiting.empty()) {
    const int cell = waiting.back();
    waiting.pop_back();
    if (cell < 0 || cell >= cells.count() || reached[cell] || !(cells.grey().means[cell] > limit)) continue;
    reached[cell] = true;
    waiting.insert(waiting.end(), {cell - cells.columns, cell + cells.columns});
    if (cell % cells.columns > 0) waiting.push_back(cell - 1);
    if (cell % cells.columns + 1 < cells.columns) waiting.push_back(cell + 1);
  }
  return reached;
}

std::vector<bool> widened(const Cells& cells, const std::vector<bool>& marked, int reach) {
  std::vector<bool> wide(marked.size());
  for (int cell = 0; cell < cells.count(); ++cell) {
    if (!marked[cell]) continue;
    const Rect near = Rect{cell % cells.columns, cell / cells.columns, 1, 1}.grown(reach).clipped(
        {0, 0, cells.columns, cells.rows});
    for (int y = near.y; y < near.bottom(); ++y)
      std::fill_n(wide.begin() + y * cells.columns + near.x, near.width, true);
  }
  return wide;
}

/// The first and the last cell that is there, of each row and each column.
std::vector<float> outline_of(const Cells& cells) {
  std::vector<float> outline;
  const auto take_first = [&](int cell, int step, int steps) {
    for (int i = 0; i < steps; ++i, cell += step) {
      if (cells.has(cell)) return outline.push_back(cells.grey().means[cell]);
    }
  };
  for (int row = 0; row < cells.rows; ++row) {
    take_first(row * cells.columns, 1, cells.columns);
    take_first((row + 1) * cells.columns - 1, -1, cells.columns);
  }
  for (int column = 0; column < cells.columns; ++column) {
    take_first(column, cells.columns, cells.rows);
    take_first(cells.count() - 1 - column, -cells.columns, cells.rows);
  }
  return outline;
}

}  // namespace

double aperture_light(const Cells& cells, const Cells::Layer& layer, int centre) {
  constexpr int kRingCells = 8 * kRing;
  std::array<float, kRingCells> ring{};
  int found = 0;
  double inside = 0;
  for (int dy = -kRing; dy <= kRing; ++dy) {
    for (int dx = -kRing; dx <= kRing; ++dx) {
      const float mean = layer.means[centre + dy * cells.columns + dx];
      if (std::abs(dx) < kRing && std::abs(dy) < kRing) {
        inside += mean;
      } else if (!is_nan(mean)) {
        ring[found++] = mean;
      }
    }
  }
  if (found < kRingCells) return missing_float();
  std::ranges::sort(ring);
  const double ground = std::accumulate(ring.begin() + kRingCells / 4, ring.end() - kRingCells / 4, 0.0);
  return inside / ((2 * kRing - 1) * (2 * kRing - 1)) - 2 * ground / kRingCells;
}

bool is_aperture_burnt(const Cells& cells, int centre) {
  for (int dy = 1 - kRing; dy < kRing; ++dy) {
    for (int dx = 1 - kRing; dx < kRing; ++dx) {
      if (cells.is_burnt(centre + dy * cells.columns + dx)) return true;
    }
  }
  return false;
}

std::vector<int> find_lights(const Cells& cells) {
  std::vector<std::pair<double, int>> found;
  for (int cell = 0; cell < cells.count(); ++cell) {
    if (!has_room_for_aperture(cells, cell) || !is_highest_around(cells, cell)) continue;
    const double light = aperture_light(cells, cells.grey(), cell);
    if (light > kFaintestLight * kApertureNoise * cells.grey().noise && !is_hot_pixel(cells, cell, light))
      found.emplace_back(-light, cell);
  }
  std::ranges::sort(found);
  std::vector<int> lights(std::min(found.size(), kMostLights));
  for (std::size_t i = 0; i < lights.size(); ++i) lights[i] = found[i].second;
  return lights;
}

std::vector<bool> find_subject(const Cells& cells) {
  const std::vector<float>& means = cells.grey().means;
  std::vector<float> outline = outline_of(cells);
  if (outline.empty()) return {};
  const double ground = quantile(outline, 0.35);
  const double unevenness = quantile(outline, 0.6) - quantile(outline, 0.1);
  int brightest = 0;
  for (int cell = 0; cell < cells.count(); ++cell) {
    if (means[cell] > means[brightest] || !cells.has(brightest)) brightest = cell;
  }
  const double limit = ground + std::max(6 * cells.grey().noise, 0.02 * (means[brightest] - ground));
  const std::vector<bool> subject = flood_from(cells, brightest, limit);
  double all_light = 0;
  double own_light = 0;
  int area = 0;
  for (int cell = 0; cell < cells.count(); ++cell) {
    if (means[cell] > limit) all_light += means[cell] - ground;
    if (subject[cell]) own_light += means[cell] - ground;
    area += static_cast<int>(subject[cell]);
  }
  // A single star covers fewer cells.
  constexpr int kSmallestSubject = 9;
  if (area < kSmallestSubject || own_light < 0.7 * all_light) return {};
  const double typical = own_light / area;
  // Video has its black at 16 of 255, which is as much as a dim planet adds.
  if (std::abs(ground) > 3 * typical || unevenness > 0.01 * typical + 2 * cells.grey().noise) return {};
  return widened(cells, subject, 2);
}

bool is_filled_with_detail(const Cells& cells) {
  constexpr int kPlaces = 2000;
  std::vector<double> lights;
  for (int cell = 0; cell < cells.count(); cell += cells.count() / kPlaces | 1) {
    if (!has_room_for_aperture(cells, cell)) continue;
    if (const double light = aperture_light(cells, cells.grey(), cell); !std::isnan(light))
      lights.push_back(light);
  }
  if (lights.empty()) return false;
  const auto is_balanced = [&](double share) {
    return -quantile(lights, share) > 0.4 * quantile(lights, 1 - share);
  };
  // A nebula may fill the frame too, but then its few brightest stars have no dark counterpart.
  return -quantile(lights, 0.04) > 5 * kApertureNoise * cells.grey().noise && is_balanced(0.04) &&
         is_balanced(0.004);
}

}  // namespace cairn
