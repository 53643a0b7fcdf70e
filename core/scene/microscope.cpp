#include <fmt/core.h>

#include <algorithm>

#include "core/align/align.hpp"
#include "core/scene/focus_trial.hpp"
#include "core/scene/likeness.hpp"

namespace cairn::scene {
namespace {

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
  return {between(sample.middle, sample.neighbour()),
          std::min(between(sample.middle, 0), between(sample.middle, last)), between(0, last)};
}

SceneReading microscope(std::string reason, const SceneSettings& settings, std::optional<Scene> other = {}) {
  return {Scene::microscope, std::move(reason), other, settings};
}

}  // namespace

bool looks_stained(const Sample& sample) {
  return sample.shape.channels == 1 && glows(sample, kStarkGlow);
}

bool looks_like_slices(const Sample& sample) {
  if (!glows(sample, kStarkGlow)) return false;
  const Likeness likeness = likeness_of(sample);
  return likeness.next > 0.4 && likeness.ends < 0.8 * likeness.next;
}

bool looks_like_hazy_slices(const Sample& sample) {
  if (!looks_stained(sample)) return false;
  const Likeness likeness = likeness_of(sample);
  return likeness.next > 0.4 &&
         1 - std::min(likeness.least, likeness.ends) > std::max(0.02, 1.5 * (1 - likeness.next));
}

SceneReading read_slices(const Sample& sample) {
  const std::string slices = fmt::format("{} slices", sample.count);
  if (glows(sample)) return microscope(slices + " of something bright on a dark ground", {StackMethod::max});
  if (const FocusTrial focus = try_focus(sample, overlay(sample, Alignment::shift));
      focus.wins() && !focus.is_close())
    return microscope(slices + ", each sharp in a different part", {StackMethod::focus},
                      Scene::focus_bracket);
  if (!glows(sample, 0.6))
    return microscope(slices + " of something dark on a bright ground", {StackMethod::min});
  return microscope(slices + " through a specimen", {StackMethod::max});
}

SceneReading read_time_series(const Sample& sample) {
  const Overlay laid = overlay(sample, Alignment::shift);
  const std::string series = fmt::format("a time series of {} frames", sample.count);
  // A living specimen also moves by itself, which no shift of the whole frame undoes.
  const Misfit misfit = misfit_of(sample, laid);
  const std::size_t unaligned = sample.frames.size() - 1 - laid.movements.size();
  // Neighbours differ by little but noise. A specimen that changes far more than that is followed only if
  // its drift is still most of the difference.
  const std::size_t next = sample.neighbour();
  const bool changes = misfit.moved > 0.05 + 2 * misfit_of(sample, next, laid.rasters[next]).moved;
  if (unaligned > sample.frames.size() / 5 || !moves(laid) || misfit.left() > (changes ? 0.4 : 0.75) ||
      misfit.moved > 0.5)
    return microscope(series, {StackMethod::mean});
  SceneReading reading =
      microscope(series + " that drifts", {.align = Alignment::shift, .crop = crop_for(sample, laid)});
  reading.split = misfit.left() > 0.6;
  if (reading.split) reading.other = Scene::plain;
  return reading;
}

std::optional<SceneReading> read_drift(const Sample& sample) {
  // The ends of a stack of slices show different things, wherever they are laid.
  const align::Sketch& reference = sample.reference();
  bool drifts = false;
  for (const std::size_t end : {std::size_t{0}, sample.frames.size() - 1}) {
    if (end == sample.middle) continue;
    const std::optional<Transform> shift = match_roughly(sample, sample.middle, end, Alignment::shift);
    if (!shift) return std::nullopt;
    const Misfit misfit = misfit_of(sample, end, laid_on(sample.frames[end].sketch, *shift));
    if (misfit.moved > 0.3) return std::nullopt;
    drifts |= misfit.left() < 0.5 && align::largest_movement(*shift, reference.width, reference.height) > 1.5;
  }
  if (!drifts) return std::nullopt;
  SceneReading series = read_time_series(sample);
  return series.settings.align == Alignment::none ? std::nullopt : std::optional(std::move(series));
}

}  // namespace cairn::scene
