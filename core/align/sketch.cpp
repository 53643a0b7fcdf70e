#include "core/align/sketch.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/align/body.hpp"
#include "core/align/colour_flaws.hpp"
#include "core/align/filters.hpp"
#include "core/align/stars.hpp"
#include "core/image/error.hpp"

namespace cairn::align {
namespace {

constexpr std::int64_t kMostPixels = 4'300'000;
constexpr int kCoarsestSide = 160;
constexpr int kShortestSide = 32;
constexpr int kCoarseReach = 12;

int bin_for(const Shape& frame, int period) {
  int bin = period;
  while (frame.width / bin * (frame.height / bin) > kMostPixels) bin += period;
  return static_cast<int>(std::min<std::int64_t>({bin, frame.width, frame.height}));
}

std::vector<Level> build_levels(const Luminance& luminance, Developer* developer,
                                const std::stop_token& stop) {
  const int bin = bin_for(luminance.shape(), luminance.period());
  // The variance of the blur so far, in pixels of the finest level.
  double blur = 0.5;
  const auto noise = [&] { return luminance.noise() / bin / std::sqrt(4 * std::numbers::pi * blur); };
  std::vector<Level> levels;
  levels.push_back({luminance.reduced(bin, developer, stop), bin, noise()});
  close_holes(levels.back().raster);
  erase_colour_flaws(luminance, bin, levels.back().raster, stop);
  soften(levels.back().raster);
  for (int step = 1;; step *= 2) {
    throw_if_cancelled(stop);
    const Raster& last = levels.back().raster;
    // Even a small frame needs a second level, where its noise is lower.
    if (levels.size() > 1 && std::max(last.width, last.height) <= kCoarsestSide) break;
    if (std::min(last.width, last.height) < 2 * kShortestSide) break;
    blur += 1.25 * step * step;
    levels.push_back({halved(last), 2 * step * bin, noise()});
    close_holes(levels.back().raster);
  }
  return levels;
}

/// The mean squared gradient, from differences between the pixels `reach` to either side.
double gradient_energy(const Raster& raster, int reach) {
  const int stride = std::max(raster.height / 200, 1);
  // Totals for each column, which vectorise.
  std::vector<float> sums(raster.width);
  std::vector<int> counts(raster.width);
  for (int y = reach; y + reach < raster.height; y += stride) {
    const float* above = raster.row(y - reach);
    const float* row = raster.row(y);
    const float* below = raster.row(y + reach);
    for (int x = reach, end = raster.width - reach; x < end; ++x) {
      const float across = row[x + reach] - row[x - reach];
      const float down = below[x] - above[x];
      const float energy = across * across + down * down;
      sums[x] += std::isnan(energy) ? 0 : energy;
      counts[x] += std::isnan(energy) ? 0 : 1;
    }
  }
  const double count = std::accumulate(counts.begin(), counts.end(), 0.0);
  return count == 0 ? 0 : std::accumulate(sums.begin(), sums.end(), 0.0) / count;
}

/// Fine contrast over coarse contrast, which neither exposure nor noise changes.
double sharpness(const Level& finest) {
  // Softened noise is still a little alike two pixels apart, so its differences there are smaller.
  constexpr double kFineNoise = 2.95;
  const Raster& raster = finest.raster;
  const double noise = finest.noise * finest.noise;
  const int reach = std::clamp(std::min(raster.width, raster.height) / 4, 1, kCoarseReach);
  const double fine = gradient_energy(raster, 1) - kFineNoise * noise;
  const double coarse = gradient_energy(raster, reach);
  // Only half of the noise is subtracted here, so that an empty frame does not divide by nearly 0.
  return fine > 0 && coarse > 0 ? std::sqrt(fine / std::max(coarse - 2 * noise, coarse / 2)) : 0;
}

/// A body and its edge, without the empty sky, whose noise would outweigh a small planet's detail.
Level close_up(const Level& level, const Body& body) {
  const Rect part = body.box.grown(2 * kCoarseReach).clipped({0, 0, level.raster.width, level.raster.height});
  return {part_of(level.raster, part), level.scale, level.noise};
}

}  // namespace

Transform Level::to_frame() const {
  const double size = scale;
  return {{size, 0, (size - 1) / 2, 0, size, (size - 1) / 2, 0, 0, 1}};
}

std::size_t Sketch::level_within(int side) const {
  std::size_t level = 0;
  while (level + 1 < levels.size() &&
         std::max(levels[level].raster.width, levels[level].raster.height) > side)
    ++level;
  return level;
}

std::int64_t Sketch::bytes() const {
  std::size_t total = stars.size() * sizeof(Star);
  for (const Level& level : levels) total += level.raster.values.size() * sizeof(float);
  return static_cast<std::int64_t>(total);
}

Level luminance_level(const Undeveloped& frame, bool whole_size, Developer* developer,
                      const std::stop_token& stop) {
  const int bin = whole_size ? 1 : bin_for(frame.shape(), 1);
  Level level{reduced_luminance(frame, 1, bin, developer, stop), bin};
  close_holes(level.raster);
  if (!whole_size) soften(level.raster);
  return level;
}

Sketch sketch_frame(const Image& frame, const std::stop_token& stop) {
  return sketch_frame(Undeveloped::plain(borrowed(frame)), frame.metadata, nullptr, stop);
}

Sketch sketch_frame(const Undeveloped& frame, const Metadata& metadata, Developer* developer,
                    const std::stop_token& stop) {
  const Luminance luminance(frame, metadata.mosaic ? metadata.mosaic->period : 1);
  Sketch sketch;
  sketch.width = static_cast<int>(luminance.shape().width);
  sketch.height = static_cast<int>(luminance.shape().height);
  sketch.gain = luminance.gain();
  sketch.levels = build_levels(luminance, developer, stop);

  StarField field = find_stars(luminance, sketch.levels.front(), stop);
  sketch.stars = std::move(field.stars);
  const Level& finest = sketch.levels.front();
  const std::optional<Body> body = field.is_sky ? std::nullopt : find_body(finest);
  sketch.lone_body = body.has_value();
  sketch.quality = {body ? sharpness(close_up(finest, *body)) : sharpness(finest),
                    luminance.channel_noise() / luminance.gain(), luminance.level() / luminance.gain()};
  if (field.is_sky) {
    sketch.quality.stars = field.count;
    sketch.quality.star_width = field.width;
    sketch.quality.roundness = field.roundness;
  }
  return sketch;
}

}  // namespace cairn::align
