#include "core/align/stars.hpp"

#include <algorithm>
#include <cmath>

#include "core/align/background.hpp"
#include "core/align/star_shape.hpp"
#include "core/image/error.hpp"

namespace cairn::align {
namespace {

constexpr std::size_t kMostStars = 500;
constexpr std::size_t kMostPeaks = 3000;
constexpr std::size_t kFewestStars = 4;
/// In standard deviations of the background.
constexpr float kThreshold = 5.5F;

struct Peak {
  int x = 0;
  int y = 0;
  float height = 0;
};

bool is_local_maximum(const Raster& raster, int x, int y) {
  const float value = raster.at(x, y);
  const float* above = raster.row(y - 1) + x;
  const float* row = raster.row(y) + x;
  const float* below = raster.row(y + 1) + x;
  // Of equal neighbours, as on a saturated star, the first counts.
  return value > above[-1] && value > above[0] && value > above[1] && value > row[-1] && value >= row[1] &&
         value >= below[-1] && value >= below[0] && value >= below[1];
}

/// How far the raster stays above half of a peak's height: the least and the most over four lines through it.
std::pair<int, int> extent(const Raster& raster, const Peak& peak) {
  constexpr int kFarthest = 40;
  const float half = raster.at(peak.x, peak.y) - peak.height / 2;
  const auto run = [&](int across, int down) {
    int steps = 1;
    for (int x = peak.x + across, y = peak.y + down; steps < kFarthest; x += across, y += down, ++steps) {
      if (x < 0 || y < 0 || x >= raster.width || y >= raster.height || !(raster.at(x, y) > half)) break;
    }
    return steps;
  };
  const auto line = [&](int across, int down) { return run(across, down) + run(-across, -down) - 1; };
  return std::minmax({line(1, 0), line(0, 1), line(1, 1), line(1, -1)});
}

/// Whether the peak is a bump on a line, such as a satellite's trail: on opposite sides it goes on.
bool lies_on_line(const Raster& raster, const Peak& peak, int thickness) {
  const int reach = 3 * thickness + 1;
  if (peak.x < reach || peak.y < reach || peak.x + reach >= raster.width || peak.y + reach >= raster.height)
    return false;
  const float half = raster.at(peak.x, peak.y) - peak.height / 2;
  const auto goes_on = [&](int x, int y) {
    return raster.at(peak.x + x, peak.y + y) > half && raster.at(peak.x - x, peak.y - y) > half;
  };
  for (int step = -reach; step <= reach; ++step) {
    if (goes_on(step, reach) || goes_on(reach, step)) return true;
  }
  return false;
}

/// The highest first.
std::vector<Peak> find_peaks(const Raster& raster, const Background& background, float least_spread) {
  // The threshold changes slowly, so one serves a block.
  constexpr int kBlock = 8;
  std::vector<Peak> peaks;
  for (int top = 1; top + 1 < raster.height; top += kBlock) {
    for (int left = 1; left + 1 < raster.width; left += kBlock) {
      const int u = left + kBlock / 2;
      const int v = top + kBlock / 2;
      const float threshold =
          background.level(u, v) + kThreshold * std::max(background.spread(u, v), least_spread);
      for (int y = top; y < std::min(top + kBlock, raster.height - 1); ++y) {
        const float* row = raster.row(y);
        for (int x = left; x < std::min(left + kBlock, raster.width - 1); ++x) {
          if (row[x] <= threshold || !is_local_maximum(raster, x, y)) continue;
          if (const float height = row[x] - background.level(x, y); height > 0)
            peaks.push_back({x, y, height});
        }
      }
    }
  }
  std::ranges::stable_sort(peaks, std::greater(), &Peak::height);
  return peaks;
}

/// The brightest may be saturated, and the faintest are mostly noise.
std::span<const Star> well_measured(const std::vector<Star>& stars) {
  const std::size_t end =
      std::clamp<std::size_t>(stars.size() / 2, std::min<std::size_t>(stars.size(), 12), 200);
  return std::span(stars).first(end).subspan(end / 5);
}

double typical(const std::vector<Star>& stars, double Star::*measure) {
  std::vector<float> values;
  for (const Star& star : well_measured(stars)) values.push_back(static_cast<float>(star.*measure));
  return quantile(values, 0.5);
}

/// Whether they have one shape, as stars have and a photograph's highlights have not.
bool are_alike(const std::vector<Star>& stars) {
  const double width = typical(stars, &Star::width);
  const double roundness = typical(stars, &Star::roundness);
  const auto alike = std::ranges::count_if(well_measured(stars), [&](const Star& star) {
    return std::abs(star.width - width) < 0.15 * width && std::abs(star.roundness - roundness) < 0.12;
  });
  return 4 * alike >= 3 * std::ssize(well_measured(stars));
}

bool overlaps(const std::vector<Star>& stars, Point point) {
  return std::ranges::any_of(stars, [&](const Star& star) {
    return std::abs(star.centre.x - point.x) < star.width && std::abs(star.centre.y - point.y) < star.width;
  });
}

}  // namespace

StarField find_stars(const Luminance& luminance, const Level& level, const std::stop_token& stop) {
  const Raster& raster = level.raster;
  const Background background(raster);
  // Without noise, rounding would pass for stars.
  const float step = luminance.shape().type == SampleType::f32 ? 1e-4F : 0.2F;
  const float spread = std::max(background.typical_spread(), step);
  const std::vector<Peak> peaks = find_peaks(raster, background, spread);
  const std::int64_t dents = background.dented_tiles(6 * spread);
  const bool smooth = 3 * dents < background.tiles();

  StarField field;
  std::vector<Star> tinted;
  std::size_t seen = 0;
  std::size_t misshapen = 0;
  for (std::size_t measured = 0;
       seen < peaks.size() && measured < kMostPeaks && field.stars.size() < kMostStars; ++seen) {
    throw_if_cancelled(stop);
    // When most peaks are not stars this is a photograph, and measuring the rest would waste time.
    if (misshapen > (smooth ? 200 : 30) + 2 * (field.stars.size() + tinted.size())) break;
    const Peak& peak = peaks[seen];
    const auto [shortest, longest] = extent(raster, peak);
    const Point near = level.to_frame()({1.0 * peak.x, 1.0 * peak.y});
    if (lies_on_line(raster, peak, shortest) || overlaps(field.stars, near)) continue;
    ++measured;
    const std::optional<Star> star =
        measure_star(luminance, near, (shortest + longest - 2) * level.scale / 4.7);
    if (!star) {
      ++misshapen;
    } else if (has_one_colour(luminance, *star)) {
      tinted.push_back(*star);
    } else if (!overlaps(field.stars, star->centre)) {
      field.stars.push_back(*star);
    }
  }
  // Through a narrow filter real stars show in one channel too, so such peaks are kept if there are hardly
  // any others.
  if (field.stars.size() < kFewestStars) field.stars.insert(field.stars.end(), tinted.begin(), tinted.end());
  std::ranges::stable_sort(field.stars, std::greater(), &Star::flux);
  field.stars.resize(std::min(field.stars.size(), kMostStars));
  if (field.stars.empty()) return field;

  field.count = static_cast<int>(field.stars.size() * peaks.size() / seen);
  // Any one of these tells a sky from a photograph, which has texture, and as many dark spots as bright ones.
  const bool bare = spread <= std::max<double>(1.6 * level.noise, step) && field.count > 4 * dents;
  const bool teeming = field.count >= 100 && 2 * static_cast<std::size_t>(field.count) > peaks.size();
  field.is_sky = smooth && field.stars.size() >= kFewestStars && misshapen < 20 + 2 * field.stars.size() &&
                 (bare || teeming || are_alike(field.stars));
  // A nebula or a landscape makes the background rough, so many stars of one shape are enough alone.
  field.is_sky |= field.stars.size() >= 20 && misshapen < field.stars.size() && are_alike(field.stars);
  field.width = typical(field.stars, &Star::width);
  field.roundness = typical(field.stars, &Star::roundness);
  return field;
}

}  // namespace cairn::align
