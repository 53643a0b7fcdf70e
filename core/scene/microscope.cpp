#include <fmt/core.h>

#include <algorithm>

#include "core/scene/likeness.hpp"
#include "core/scene/overlay.hpp"

namespace cairn::scene {
namespace {

using align::Raster;

/// As glows() takes it, for frames whose headers do not name a microscope.
constexpr double kStarkGlow = 5;

/// Whether something bright stands on a dark ground: the frames reach this many times further up than down.
bool glows(const Sample& sample, double ratio = 2.5) {
  Reach most;
  for (const Specimen& frame : sample.frames) {
    const align::Level& level = working_level(frame.sketch);
    const Reach reach = reach_of(level.raster);
    const double gain = frame.sketch.gain;
    most = {std::max(most.above, reach.above / gain),
            std::max(most.below, (reach.below - 3 * level.noise) / gain)};
  }
  return most.above > ratio * most.below;
}

/// How much the reference is like the next frame, and like the one that differs most; and the ends each
/// other.
struct Likeness {
  double next = 0;
  double least = 1;
  double ends = 0;
};

Likeness likeness_of(const Sample& sample) {
  const auto between = [&](std::size_t a, std::size_t b) {
    return correlation(working_level(sample.frames[a].sketch).raster,
                       working_level(sample.frames[b].sketch).raster);
  };
  const std::size_t last = sample.frames.size() - 1;
  return {between(sample.middle, sample.middle + 1),
          std::min(between(sample.middle, 0), between(sample.middle, last)), between(0, last)};
}

SceneReading microscope(std::string reason, const SceneSettings& settings, std::optional<Scene> other = {}) {
  return {Scene::microscope, std::move(reason), other, settings};
}

}  // namespace

bool looks_like_slices(const Sample& sample) {
  if (!glows(sample, kStarkGlow)) return false;
  const Likeness likeness = likeness_of(sample);
  return likeness.next > 0.4 && likeness.ends < 0.8 * likeness.next;
}

bool looks_like_hazy_slices(const Sample& sample) {
  if (sample.shape.channels != 1 || !glows(sample, kStarkGlow)) return false;
  const Likeness likeness = likeness_of(sample);
  return likeness.next > 0.4 &&
         1 - std::min(likeness.least, likeness.ends) > std::max(0.02, 1.5 * (1 - likeness.next));
}

SceneReading read_slices(const Sample& sample) {
  const std::string slices = fmt::format("{} slices", sample.count);
  if (glows(sample)) return microscope(slices + " of something bright on a dark ground", {StackMethod::max});
  if (focus_moves(sample, overlay(sample, Alignment::shift)))
    return microscope(slices + ", each sharp in a different part", {StackMethod::focus},
                      Scene::focus_bracket);
  const Reach reach = reach_of(laid_on(sample.reference(), {}));
  if (reach.below > 2.5 * reach.above)
    return microscope(slices + " of something dark on a bright ground", {StackMethod::min});
  return microscope(slices + " through a specimen", {StackMethod::max});
}

SceneReading read_time_series(const Sample& sample) {
  const Overlay laid = overlay(sample, Alignment::shift);
  const std::string series = fmt::format("a time series of {} frames", sample.count);
  // A living specimen moves by itself; only a drift that every frame confirms is the stage's.
  const auto fits = [&](const Raster& one) { return correlation(one, laid.rasters[sample.middle]) > 0.8; };
  if (laid.movements.size() + 1 < sample.frames.size() || !moves(laid) ||
      !std::ranges::all_of(laid.rasters, fits))
    return microscope(series, {StackMethod::mean});
  return microscope(
      series + " that drifts",
      {StackMethod::mean, {}, Normalize::none, Weighting::none, Alignment::shift, Crop::common});
}

}  // namespace cairn::scene
