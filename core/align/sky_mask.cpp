#include "core/align/sky_mask.hpp"

#include <cmath>

#include "core/align/filters.hpp"

namespace cairn::align {
namespace {

/// The sizes below are for a picture this long, and grow with a larger one.
constexpr int kUsualSide = 2500;
constexpr int kSkyCell = 16;
/// Shares of the sky's brightness: what it changes by from cell to cell at most, and what the ground differs
/// by at least. Glow and thin cloud only ever add light, so brighter needs more than darker does.
constexpr float kSteepestSky = 0.15F;
constexpr float kLeastDarker = 0.05F;
constexpr float kLeastBrighter = 0.15F;

/// For each cell, the strongest detail that is no mere point of light.
Raster standing_detail(const Raster& lowest, int unit, int cell) {
  const Raster fine = gaussian_blur(dilated(eroded(lowest, 2 * unit), 2 * unit), unit);
  const Raster coarse = gaussian_blur(fine, 2.5 * unit);
  Raster cells(divide_up(lowest.width, cell), divide_up(lowest.height, cell));
  for (int y = 0; y < lowest.height; ++y) {
    for (int x = 0; x < lowest.width; ++x) {
      float& most = cells.row(y / cell)[x / cell];
      most = std::max(most, std::abs(fine.at(x, y) - coarse.at(x, y)));
    }
  }
  return cells;
}

/// 1 for the cells that are all sky.
Raster open_cells(const Raster& levels, const Raster& detail, std::span<const Point> stars, int cell) {
  std::vector<std::pair<int, int>> reached;
  std::vector<float> usual_detail;
  std::vector<float> usual_level;
  for (const Point& star : stars) {
    const auto [x, y] =
        reached.emplace_back(std::clamp(static_cast<int>(star.x) / cell, 0, levels.width - 1),
                             std::clamp(static_cast<int>(star.y) / cell, 0, levels.height - 1));
    // Beside the star, of which a bright one may leave a trace.
    usual_detail.push_back(detail.at(x >= 2 ? x - 2 : std::min(x + 2, levels.width - 1), y));
    usual_level.push_back(levels.at(x, y));
  }
  const float noise = quantile(usual_detail, 0.5);
  const float sky = quantile(usual_level, 0.5);
  const auto is_smooth = [&](int x, int y) {
    const float brighter = sky > 0 ? std::max(levels.at(x, y) / sky, 1.0F) : 1;
    return detail.at(x, y) <= std::max(2.2F * noise * std::sqrt(brighter), 0.01F * levels.at(x, y));
  };
  Raster open(levels.width, levels.height);
  std::erase_if(reached, [&](const auto& at) {
    return !is_smooth(at.first, at.second) || levels.at(at.first, at.second) < sky / 4;
  });
  for (const auto& [x, y] : reached) open.row(y)[x] = 1;
  while (!reached.empty()) {
    const auto [x, y] = reached.back();
    reached.pop_back();
    for (const auto& [u, v] : {std::pair(x + 1, y), {x - 1, y}, {x, y + 1}, {x, y - 1}}) {
      if (u < 0 || v < 0 || u >= open.width || v >= open.height || open.at(u, v) > 0 || !is_smooth(u, v) ||
          std::abs(levels.at(u, v) - levels.at(x, y)) > kSteepestSky * std::abs(levels.at(x, y)) + noise)
        continue;
      open.row(v)[u] = 1;
      reached.emplace_back(u, v);
    }
  }
  return open;
}

/// Takes the sky's brightness off the raster, in units of what noise and the sky's own changes could explain.
void measure_against_sky(Raster& raster, const Raster& open, int cell, float share, float deviations) {
  Raster levels = cell_medians(raster, cell);
  std::ranges::transform(levels.values, open.values, levels.values.begin(),
                         [](float level, float is_open) { return is_open > 0 ? level : NAN; });
  fill_all_holes(levels);
  const Raster sky = from_cells(levels, cell, raster.width, raster.height);
  Raster scatter(divide_up(raster.width, 4), divide_up(raster.height, 4));
  for (int y = 0; y < raster.height; y += 4) {
    for (int x = 0; x < raster.width; x += 4)
      scatter.row(y / 4)[x / 4] = open.at(x / cell, y / cell) > 0 ? raster.at(x, y) - sky.at(x, y) : NAN;
  }
  const float noise = std::max(deviations * lower_spread(scatter), std::numeric_limits<float>::min());
  std::ranges::transform(raster.values, sky.values, raster.values.begin(), [&](float value, float level) {
    return (value - level) / std::max(noise, share * level);
  });
}

/// Keeps the regions whose pixels' worth comes to 1.
template <class Worth>
void keep_regions(Raster& raster, const Worth& worth) {
  const Regions regions(raster);
  std::vector<float> worths(regions.count + 1);
  for (std::size_t i = 0; i < raster.values.size(); ++i)
    worths[regions.numbers[i]] += regions.numbers[i] > 0 ? worth(i) : 0;
  std::ranges::transform(regions.numbers, raster.values.begin(),
                         [&](int number) { return worths[number] >= 1 ? 1.0F : 0.0F; });
}

}  // namespace

Raster find_sky(Raster mean, Raster lowest, std::span<const Point> stars) {
  const int unit = std::max(1, (std::max(mean.width, mean.height) + kUsualSide / 2) / kUsualSide);
  const int cell = kSkyCell * unit;
  for (Raster* raster : {&mean, &lowest}) {
    std::ranges::replace_if(
        raster->values, [](float value) { return !std::isfinite(value); }, 0.0F);
    soften(*raster);
  }
  const Raster open = open_cells(cell_medians(mean, cell), standing_detail(lowest, unit, cell), stars, cell);
  measure_against_sky(mean, open, cell, kLeastDarker, 4);
  measure_against_sky(lowest, open, cell, kLeastBrighter, 5);

  const auto in_open = [&](std::size_t i) {
    return open.at(static_cast<int>(i % mean.width) / cell, static_cast<int>(i / mean.width) / cell) > 0;
  };
  // Within the open sky only a wire can be, which is much darker than a lane of dust.
  const auto is_dark = [&](std::size_t i) {
    return mean.values[i] < -1 && (mean.values[i] < -2 || !in_open(i));
  };
  Raster mask(mean.width, mean.height);
  for (std::size_t i = 0; i < mask.values.size(); ++i)
    mask.values[i] = is_dark(i) || (lowest.values[i] > 1 && !in_open(i)) ? 1 : 0;
  // A small bright spot is what remains of a star that moved little.
  const auto area = static_cast<float>(unit * unit);
  keep_regions(mask, [&](std::size_t i) { return is_dark(i) ? 1 / (16 * area) : 1 / (600 * area); });
  mask = eroded(dilated(mask, 3 * unit), 3 * unit);
  for (float& value : mask.values) value = 1 - value;

  // Ground that is as bright as the sky has no stars.
  for (const Point& star : stars) {
    float& value =
        mask.row(std::clamp(static_cast<int>(star.y), 0,
                            mask.height - 1))[std::clamp(static_cast<int>(star.x), 0, mask.width - 1)];
    value *= 2;
  }
  keep_regions(mask, [&](std::size_t i) { return mask.values[i] > 1 || in_open(i) ? 1.0F : 0.0F; });
  return mask;
}

}  // namespace cairn::align
