#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/align/align.hpp"
#include "core/align/background.hpp"
#include "core/scene/likeness.hpp"
#include "core/scene/readings.hpp"

namespace cairn::scene {
namespace {

using align::Raster;
using align::Sketch;

constexpr int kFewestStars = 12;
/// A mount that tracks turns the field by less than this many degrees; a camera left facing the pole, by
/// more.
constexpr double kTrailAngle = 10;

/// Whether edges that span much of the picture stay in place while the stars move by `to_reference`.
bool has_fixed_landscape(const Sketch& reference, const Sketch& frame,
                         const std::optional<Transform>& to_reference) {
  constexpr int kReach = 3;
  const Raster model = laid_on(reference, {});
  const Raster still = laid_on(frame, {});
  const Raster moved = laid_on(frame, to_reference.value_or(Transform()));
  const double noise = working_level(reference).noise / reference.gain;
  const double level = std::abs(reach_of(model).level);
  const double least = std::max(6 * noise, 0.04 * level);
  // A sensor's own borders stay in place too.
  const int margin = 2 * kReach + std::min(model.width, model.height) / 30;
  // The strongest fixed edge in each.
  std::vector<float> columns(model.width);
  std::vector<float> rows(model.height);
  for (int y = margin; y < model.height - margin; ++y) {
    for (int x = margin; x < model.width - margin; ++x) {
      for (const auto& [across, down] : {std::pair(0, kReach), std::pair(kReach, 0)}) {
        // The lesser of a near and a far difference, since only an edge has both.
        const auto step = [&, dx = across, dy = down](const Raster& raster) {
          const float near = raster.at(x + dx, y + dy) - raster.at(x - dx, y - dy);
          const float far = raster.at(x + 2 * dx, y + 2 * dy) - raster.at(x - 2 * dx, y - 2 * dy);
          return near * far <= 0 || std::abs(far) > 1.5F * std::abs(near) ? 0
                 : std::abs(near) < std::abs(far)                         ? near
                                                                          : far;
        };
        const float edge = step(model);
        if (!(std::abs(edge) > least) || !(step(still) / edge > 0.5F)) continue;
        const float here = model.at(x, y);
        if (!to_reference ||
            std::abs(moved.at(x, y) - here) > std::abs(still.at(x, y) - here) + 0.25 * std::abs(edge)) {
          columns[x] = std::max(columns[x], std::abs(edge));
          rows[y] = std::max(rows[y], std::abs(edge));
        }
      }
    }
  }
  // The shadows of dust are faint and small. A landscape is either stark, or spans the picture.
  const auto spans = [&](const std::vector<float>& edges) {
    const auto share_above = [&](double limit) {
      return static_cast<double>(std::ranges::count_if(edges, [&](float edge) { return edge > limit; })) /
             static_cast<double>(edges.size());
    };
    return share_above(0.35 * level) > 0.25 || share_above(0) > 0.75;
  };
  return spans(columns) || spans(rows);
}

double degrees_turned(const Transform& transform) {
  return std::atan2(transform.matrix[3], transform.matrix[0]) * 180 / std::numbers::pi;
}

/// How the sample's stars move against the reference's.
struct StarMotion {
  int matched = 0;
  /// The frames in which most of them are seen again.
  int lasting = 0;
  /// The frame that moves most, its transform, and by how many pixels.
  std::size_t farthest = 0;
  Transform transform;
  double pixels = 0;
  /// Over the whole stack, if it turns by the same angle from each frame to the next.
  double steady_turn = 0;
};

StarMotion follow_stars(const Sample& sample) {
  const Sketch& reference = sample.reference();
  StarMotion motion;
  std::vector<double> rates;
  for (std::size_t i = 0; i < sample.frames.size(); ++i) {
    if (i == sample.middle) continue;
    const align::Match match =
        match_frames(reference, sample.frames[i].sketch, Alignment::stars, sample.stop);
    const std::optional<Transform>& transform = match.transform;
    if (!transform) continue;
    const double pixels = align::largest_movement(*transform, reference.width, reference.height);
    if (pixels >= motion.pixels) motion = {motion.matched, motion.lasting, i, *transform, pixels};
    ++motion.matched;
    motion.lasting += static_cast<int>(match.agreement > 0.6);
    rates.push_back(degrees_turned(*transform) /
                    static_cast<double>(sample.frames[i].place - sample.frames[sample.middle].place));
  }
  if (rates.size() < 2) return motion;
  const auto [slowest, fastest] = std::ranges::minmax(rates);
  if (fastest - slowest < 0.2 * std::abs(fastest + slowest) && std::abs(fastest) < kTrailAngle)
    motion.steady_turn = std::abs(fastest + slowest) / 2 * static_cast<double>(sample.count - 1);
  return motion;
}

}  // namespace

bool has_open_sky(const Sketch& sketch) {
  if (sketch.stars.size() < 4) return false;
  const align::Level& level = sketch.levels.front();
  const align::Background background(level.raster);
  const Transform to_level = level.to_frame().inverse();
  const double evenness = std::max(3 * level.noise, 0.01 * reach_of(level.raster).above);
  const Reach bulk = reach_of(level.raster, 0.1);
  std::set<int> cells;
  std::vector<float> heights;
  for (const align::Star& star : sketch.stars) {
    const Point at = to_level(star.centre);
    const int x = std::clamp(static_cast<int>(std::lround(at.x)), 0, level.raster.width - 1);
    const int y = std::clamp(static_cast<int>(std::lround(at.y)), 0, level.raster.height - 1);
    const double height = level.raster.at(x, y) - background.level(x, y);
    const double spread = background.spread(x, y);
    if (!std::isnan(height)) heights.push_back(static_cast<float>(height));
    if (height > 8 * spread && spread < evenness && star.width < 8 * level.scale)
      cells.insert(8 * y / level.raster.height * 8 + 8 * x / level.raster.width);
  }
  if (std::ssize(cells) >= kFewestStars) return true;
  if (heights.size() < 4) return false;
  // A handful of stars make a sky only if they outshine all else by far.
  std::ranges::sort(heights, std::greater());
  const double outshining = heights[2] / (bulk.above + bulk.below);
  if (sketch.is_sky() && heights.size() > 20) return outshining > 1;
  return (sketch.is_sky() || std::ssize(cells) >= kFewestStars / 2) && outshining > 2.5;
}

std::optional<SceneReading> read_sky(const Sample& sample) {
  const auto skies = std::ranges::count_if(sample.frames, &Specimen::open_sky);
  if (2 * skies < std::ssize(sample.frames)) return std::nullopt;
  const Sketch& reference = sample.reference();
  const StarMotion motion = follow_stars(sample);
  // Stained spots look like stars, but each lasts only a few slices.
  const bool lasts = 4 * motion.lasting >= 3 * (std::ssize(sample.frames) - 1);
  if (!lasts && motion.pixels < 2 && looks_like_slices(sample)) return std::nullopt;
  // Spots that come and go may meet by chance in a few frames.
  if (2 * motion.lasting < std::ssize(sample.frames) - 1 && std::ssize(reference.stars) < 2 * kFewestStars)
    return std::nullopt;
  if (motion.matched == 0) {
    const Sketch& last = sample.frames.back().sketch;
    if (!has_fixed_landscape(reference, last, std::nullopt) || std::ssize(reference.stars) < 2 * kFewestStars)
      return std::nullopt;
    return reading_of(Scene::star_trails, "stars move above a landscape that stands still", Scene::night_sky);
  }

  const std::string stars =
      fmt::format("{} stars", std::max<std::int64_t>(reference.quality.stars, std::ssize(reference.stars)));
  if (motion.pixels < 2) return reading_of(Scene::night_sky, stars + " stay in place");
  if (motion.pixels > 3 * working_level(reference).scale &&
      has_fixed_landscape(reference, sample.frames[motion.farthest].sketch, motion.transform)) {
    return reading_of(Scene::star_trails, stars + " move above a landscape that stands still",
                      Scene::night_sky);
  }
  if (motion.steady_turn > kTrailAngle) {
    return reading_of(Scene::star_trails,
                      fmt::format("{} turn steadily through {:.0f}°", stars, motion.steady_turn),
                      Scene::night_sky);
  }
  return reading_of(Scene::night_sky, fmt::format("{} drift by up to {:.0f} pixels", stars, motion.pixels),
                    Scene::star_trails);
}

}  // namespace cairn::scene
