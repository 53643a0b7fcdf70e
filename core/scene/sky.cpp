#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/align/align.hpp"
#include "core/align/background.hpp"
#include "core/image/maths.hpp"
#include "core/scene/likeness.hpp"
#include "core/scene/readings.hpp"

namespace cairn::scene {
namespace {

using align::Raster;
using align::Sketch;

constexpr int kFewestStars = 12;
/// Without a landscape or a header, a steady turn of so many degrees is taken for a camera that faces the
/// pole.
constexpr double kTrailAngle = 10;
/// Over a landscape, stars are worth drawing as trails after about this long. The sky then has turned by 6°,
/// which is a tenth of a wide lens's view.
constexpr double kTrailSeconds = 25 * 60;
constexpr double kTrailTurn = 6;
constexpr double kTrailShare = 0.1;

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
  return maths::atan2(transform.matrix[3], transform.matrix[0]) * 180 / std::numbers::pi;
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
  /// Over the whole stack, if stars move the same way from each frame to the next. A mount that tracks makes
  /// them jump about instead.
  double steady_pixels = 0;
};

StarMotion follow_stars(const Sample& sample) {
  const Sketch& reference = sample.reference();
  StarMotion motion;
  std::vector<double> rates;
  std::vector<std::complex<double>> velocities;
  Transforms& found = sample.tried[Alignment::stars] = Transforms(sample.frames.size());
  found[sample.middle] = Transform();
  for (std::size_t i = 0; i < sample.frames.size(); ++i) {
    if (i == sample.middle) continue;
    const align::Match match =
        match_frames(reference, sample.frames[i].sketch, Alignment::stars, sample.stop);
    const std::optional<Transform>& transform = found[i] = match.transform;
    if (!transform) continue;
    const double pixels = align::largest_movement(*transform, reference.width, reference.height);
    if (pixels >= motion.pixels) motion = {motion.matched, motion.lasting, i, *transform, pixels};
    ++motion.matched;
    motion.lasting += static_cast<int>(match.agreement > 0.6);
    const auto apart = static_cast<double>(sample.frames[i].place - sample.frames[sample.middle].place);
    rates.push_back(degrees_turned(*transform) / apart);
    const Point centre{reference.width / 2.0, reference.height / 2.0};
    velocities.emplace_back(((*transform)(centre).x - centre.x) / apart,
                            ((*transform)(centre).y - centre.y) / apart);
  }
  if (rates.size() < 2) return motion;
  const auto as_the_first = [&](std::complex<double> one) {
    return std::abs(one - velocities.front()) < 0.3 * std::abs(velocities.front());
  };
  if (std::ranges::all_of(velocities, as_the_first))
    motion.steady_pixels = std::abs(velocities.front()) * static_cast<double>(sample.count - 1);
  const auto [slowest, fastest] = std::ranges::minmax(rates);
  if (fastest - slowest < 0.2 * std::abs(fastest + slowest) && std::abs(fastest) < kTrailAngle)
    motion.steady_turn = std::abs(fastest + slowest) / 2 * static_cast<double>(sample.count - 1);
  return motion;
}

/// Stars are points. Round cells pass for them, but are far wider for the size of the picture.
bool shows_cells(const Sample& sample) {
  const Sketch& reference = sample.reference();
  if (sample.header().from_telescope || sample.header().seconds || sample.shape.channels != 1) return false;
  std::vector<float> widths;
  widths.reserve(reference.stars.size());
  for (const align::Star& star : reference.stars) widths.push_back(static_cast<float>(star.width));
  return align::quantile(widths, 0.5) > std::max(6.0, 0.015 * std::max(reference.width, reference.height));
}

/// Whether that is a nightscape or trails is a matter of taste, so both are shown.
SceneReading read_over_landscape(const Sample& sample, const StarMotion& motion, const std::string& stars) {
  const Specimen& first = sample.frames.front();
  const Specimen& last = sample.frames.back();
  const double seconds =
      std::abs(last.header.capture.start.value_or(NAN) - first.header.capture.start.value_or(NAN));
  const auto apart = static_cast<double>(
      std::abs(sample.frames[motion.farthest].place - sample.frames[sample.middle].place));
  const double stretch = static_cast<double>(sample.count - 1) / apart;
  const double side = std::max(sample.reference().width, sample.reference().height);
  const bool is_long = seconds > 0 ? seconds > kTrailSeconds
                                   : stretch * std::abs(degrees_turned(motion.transform)) > kTrailTurn ||
                                         stretch * motion.pixels > kTrailShare * side;
  SceneReading reading = reading_of(is_long ? Scene::star_trails : Scene::nightscape,
                                    stars + " move above a landscape that stands still",
                                    is_long ? Scene::nightscape : Scene::star_trails);
  reading.split = reading.landscape = true;
  return reading;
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
  const bool open = 2 * skies >= std::ssize(sample.frames);
  // A nebula may leave no open sky, but the header tells what its points of light are.
  const bool tracked = sample.header().from_telescope;
  if ((!open && !tracked) || shows_cells(sample)) return std::nullopt;
  const Sketch& reference = sample.reference();
  const StarMotion motion = follow_stars(sample);
  // Stained spots look like stars, but each lasts only a few slices.
  const bool lasts = 4 * motion.lasting >= 3 * (std::ssize(sample.frames) - 1);
  if (!open && !lasts) return std::nullopt;
  if (!tracked && !lasts && motion.pixels < 2 && looks_like_slices(sample)) return std::nullopt;
  // Spots that come and go may meet by chance in a few frames.
  if (2 * motion.lasting < std::ssize(sample.frames) - 1 && std::ssize(reference.stars) < 2 * kFewestStars)
    return std::nullopt;
  if (motion.matched == 0) {
    const Sketch& last = sample.frames.back().sketch;
    if (!has_fixed_landscape(reference, last, std::nullopt) || std::ssize(reference.stars) < 2 * kFewestStars)
      return std::nullopt;
    SceneReading trails = reading_of(Scene::star_trails, "stars move above a landscape that stands still");
    trails.landscape = true;
    return trails;
  }

  const std::string stars =
      fmt::format("{} stars", std::max<std::int64_t>(reference.quality.stars, std::ssize(reference.stars)));
  if (motion.pixels < 2) return reading_of(Scene::night_sky, stars + " stay in place");
  // A sensor's dark edges and shadows stay in place too, but a telescope sees no ground.
  if (sample.header().capture.telescope.empty() && motion.pixels > 3 * working_level(reference).scale &&
      std::abs(degrees_turned(motion.transform)) < 150 &&
      has_fixed_landscape(reference, sample.frames[motion.farthest].sketch, motion.transform))
    return read_over_landscape(sample, motion, stars);
  if (motion.steady_turn > kTrailAngle) {
    const std::string turning = fmt::format("{} turn steadily through {:.0f}°", stars, motion.steady_turn);
    if (tracked) return reading_of(Scene::night_sky, turning);
    SceneReading trails = reading_of(Scene::star_trails, turning, Scene::night_sky);
    trails.split = true;
    return trails;
  }
  SceneReading sky =
      reading_of(Scene::night_sky, fmt::format("{} drift by up to {:.0f} pixels", stars, motion.pixels));
  // A mount that tracks poorly drifts steadily too, but not far.
  const bool far =
      motion.steady_pixels > 0.03 * std::max(reference.width, reference.height) || motion.steady_turn > 2;
  if (far && !tracked) sky.other = Scene::star_trails;
  return sky;
}

}  // namespace cairn::scene
