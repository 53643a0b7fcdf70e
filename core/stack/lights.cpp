#include "core/stack/lights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ops/quantile.hpp"

namespace cairn {
namespace {

/// From an aperture's middle to its ring, in cells.
constexpr int kRing = 3;
/// In a crowded field only the brightest stars stand clear of their neighbours' light.
constexpr int kCellsForOneLight = 150;
constexpr int kFewestWanted = 40;
constexpr int kMostLights = 400;
/// In noises, of its brightest cell or its aperture. Chance gives none, even where noise is shared by pixels.
constexpr double kFaintestLight = 7;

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

/// The mean of the middle half of an aperture's ring. NaN if any of it is missing.
double ground_around(const Cells& cells, const Cells::Layer& layer, int centre) {
  constexpr int kRingCells = 8 * kRing;
  std::array<float, kRingCells> ring{};
  int found = 0;
  for (int dy = -kRing; dy <= kRing; ++dy) {
    for (int dx = -kRing; dx <= kRing; dx += std::abs(dy) == kRing ? 1 : 2 * kRing) {
      ring[found] = layer.means[centre + dy * cells.columns + dx];
      if (is_nan(ring[found++])) return missing_float();
    }
  }
  std::ranges::sort(ring);
  return 2 * std::accumulate(ring.begin() + kRingCells / 4, ring.end() - kRingCells / 4, 0.0) / kRingCells;
}

double mean_around(const Cells& cells, const Cells::Layer& layer, int centre, int reach) {
  double total = 0;
  for (int dy = -reach; dy <= reach; ++dy) {
    for (int dx = -reach; dx <= reach; ++dx) total += layer.means[centre + dy * cells.columns + dx];
  }
  return total / ((2 * reach + 1) * (2 * reach + 1));
}

bool has_higher_neighbour(const Cells& cells, int cell) {
  for (int i = 0; i < 9; ++i) {
    if (cells.peaks[cell + (i / 3 - 1) * cells.columns + i % 3 - 1] > cells.peaks[cell]) return true;
  }
  return false;
}

/// Hot pixels are as bright under haze as in clear frames, so neither they nor a star beside one may count.
/// `core` is the mean light of the middle 3 × 3 cells.
bool has_hot_pixel(const Cells& cells, int centre, double ground, double core) {
  // A peak is that of any channel, so it stands on the brightest one's ground.
  double peaks_ground = ground;
  for (int channel = 0; channel < cells.channels(); ++channel)
    peaks_ground = std::max(peaks_ground, ground_around(cells, cells.layers[channel], centre));
  const double pixels = cells.size * cells.size;
  const double flux = 9 * pixels * core;
  // A star that is 1.5 pixels wide at half its height has 0.39 of its light in one pixel.
  if (cells.peaks[centre] - peaks_ground > 0.45 * flux) return true;
  const double harmless = std::max(0.03 * flux, 6.0 * cells.size * cells.grey().noise);
  for (int dy = 1 - kRing; dy < kRing; ++dy) {
    for (int dx = 1 - kRing; dx < kRing; ++dx) {
      const int cell = centre + dy * cells.columns + dx;
      const double peak = cells.peaks[cell] - peaks_ground;
      // A star's wing may reach only a corner of the next cell.
      if (peak > harmless && peak > 0.7 * pixels * (cells.grey().means[cell] - ground) &&
          !has_higher_neighbour(cells, cell))
        return true;
    }
  }
  return false;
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
  return mean_around(cells, layer, centre, kRing - 1) - ground_around(cells, layer, centre);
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
    const Cells::Layer& grey = cells.grey();
    const double ground = ground_around(cells, grey, cell);
    const double light =
        std::max(grey.means[cell] - ground, aperture_light(cells, grey, cell) / kApertureNoise);
    const double core = mean_around(cells, grey, cell, 1) - ground;
    if (light > kFaintestLight * grey.noise && core > 0 && !has_hot_pixel(cells, cell, ground, core))
      found.emplace_back(-core, cell);
  }
  std::ranges::sort(found);
  // Burnt ones cannot be measured, and must not crowd out those that can.
  std::stable_partition(found.begin(), found.end(),
                        [&](const auto& one) { return !is_aperture_burnt(cells, one.second); });
  const std::size_t wanted = std::clamp(cells.count() / kCellsForOneLight, kFewestWanted, kMostLights);
  std::vector<int> lights(std::min(found.size(), wanted));
  for (std::size_t i = 0; i < lights.size(); ++i) lights[i] = found[i].second;
  return lights;
}

std::vector<int> isolated_among(const Cells& cells, const std::vector<int>& lights) {
  constexpr std::size_t kFewestIsolated = 8;
  const Cells::Layer& grey = cells.grey();
  const auto is_isolated = [&](int centre) {
    const double ground = ground_around(cells, grey, centre);
    double stray = 0;
    for (int dy = -kRing; dy <= kRing; ++dy) {
      for (int dx = -kRing; dx <= kRing; ++dx) {
        const double excess = grey.means[centre + dy * cells.columns + dx] - ground - 3 * grey.noise;
        if (std::max(std::abs(dx), std::abs(dy)) > 1) stray += std::max(0.0, excess);
      }
    }
    return !is_aperture_burnt(cells, centre) &&
           stray < 0.2 * 9 * (mean_around(cells, grey, centre, 1) - ground);
  };
  std::vector<int> isolated;
  std::ranges::copy_if(lights, std::back_inserter(isolated), is_isolated);
  return isolated.size() < kFewestIsolated ? lights : isolated;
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
  const double limit =
      ground + std::max({6 * cells.grey().noise, 3 * unevenness, 0.02 * (means[brightest] - ground)});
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
  if (std::abs(ground) > 3 * typical || unevenness > 0.05 * typical + 2 * cells.grey().noise) return {};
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
