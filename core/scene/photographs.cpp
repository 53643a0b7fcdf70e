#include <fmt/core.h>

#include <algorithm>

#include "core/scene/bending_trial.hpp"
#include "core/scene/focus_trial.hpp"
#include "core/scene/likeness.hpp"

namespace cairn::scene {
namespace {

using align::Raster;

/// A walker far away covers about this much of a picture.
constexpr double kSubjectShare = 0.0005;

/// There the subject is all that alignment can hold on to. A black ground is a sky, whose moon is to be
/// followed.
bool passes_a_plain_wall(const Sample& sample, const Raster& middle) {
  double most = 0;
  for (const Specimen& frame : sample.frames) {
    const Raster still = laid_on(frame.sketch, {});
    if (!mostly_same(middle, still)) return false;
    most = std::max(most, changed_share(middle, still));
  }
  const Reach reach = reach_of(middle);
  return most > kSubjectShare && reach.level > 0.25 * reach.above;
}

SceneReading as_focus_bracket(const Sample& sample, const Overlay& laid) {
  SceneReading reading = reading_of(Scene::focus_bracket, "each frame is sharp in a different part");
  reading.settings.crop = crop_for(sample, laid);
  if (!mostly_aligned(sample, laid) || !moves(laid)) reading.settings = {StackMethod::focus};
  return reading;
}

/// Frames that are to be averaged in some way: aligned or not, and with or without what passes through.
SceneReading as_burst(const Sample& sample, const Overlay& laid, bool camera_moves) {
  const double pixels = farthest_movement(laid);
  const double side = std::max(sample.reference().width, sample.reference().height);
  const Raster& middle = laid.rasters[sample.middle];
  SceneReading subjects =
      sample.count > 2
          ? reading_of(Scene::moving_subjects, "the view stays while things pass through it")
          : reading_of(Scene::plain, "two frames are too few to tell what passes from what stays");

  const bool doubtful = !camera_moves && laid.movements.size() + 1 < sample.frames.size();
  if ((doubtful || pixels > 0.15 * side) && passes_a_plain_wall(sample, middle)) return subjects;
  if (!mostly_aligned(sample, laid))
    return reading_of(Scene::plain, "the frames show nothing that Cairn recognises");
  double change = 0;
  for (const Raster& frame : laid.rasters) change = std::max(change, changed_share(middle, frame));
  if (!moves(laid)) {
    const auto differs = [&](const align::Sketch& frame) {
      const Raster still = laid_on(frame, {});
      return still.width == middle.width && still.height == middle.height &&
             changed_share(middle, still) > kSubjectShare;
    };
    return doubtful || change > kSubjectShare || sample.any_other(differs)
               ? subjects
               : reading_of(Scene::plain, "nothing moves from frame to frame");
  }
  // A tripod gives a little in the wind. Sharp edges then differ too, so subjects must be larger to count.
  if (sample.count > 2 && change > 20 * kSubjectShare && pixels < 0.002 * side) {
    SceneReading reading = reading_of(Scene::moving_subjects,
                                      "the view hardly moves while things pass through it", Scene::handheld);
    reading.settings.align = Alignment::features;
    return reading;
  }
  SceneReading burst = reading_of(Scene::handheld, fmt::format("the view moves by up to {:.0f} pixel{}",
                                                               pixels, pixels < 1.5 ? "" : "s"));
  if (bending_helps(sample, laid)) burst.settings.align = Alignment::local;
  return burst;
}

SceneReading split_between(SceneReading chosen, const SceneReading& other) {
  chosen.other = other.scene;
  chosen.other_settings = other.settings;
  chosen.split = true;
  return chosen;
}

}  // namespace

SceneReading read_photographs(const Sample& sample) {
  const Overlay laid = overlay(sample, Alignment::features);
  const FocusTrial focus = try_focus(sample, laid);
  const bool camera_moves =
      mostly_aligned(sample, laid) && moves(laid) && misfit_of(sample, laid).left() < 0.6;
  SceneReading slices =
      reading_of(Scene::microscope, "something bright on a dark ground changes from slice to slice",
                 Scene::focus_bracket);

  // Living cells change their shapes, which can pass for a change of focus, but not for a clear sweep.
  const bool sweeps = focus.gain > 0.1 && focus.order.value_or(1) > 0.75;
  const bool may_be_cells =
      !sweeps && !sample.header().from_telescope && !sample.header().from_camera && looks_stained(sample);
  if (auto series = may_be_cells ? read_drift(sample) : std::nullopt) return *series;
  // One round cell can be laid on another, but not in every slice.
  const bool one_view =
      camera_moves && (sample.header().from_camera || laid.movements.size() + 1 == sample.frames.size());
  const bool may_be_slices = !one_view && sample.frames.size() > 2 && !sample.header().from_telescope &&
                             !(sample.header().from_camera && focus.wins());
  if (may_be_slices && looks_like_slices(sample)) return slices;
  if (may_be_cells && focus.wins() && focus.order.value_or(1) < 0.5) return read_time_series(sample);
  if (focus.wins()) {
    const SceneReading bracket = as_focus_bracket(sample, laid);
    return focus.is_close() ? split_between(bracket, as_burst(sample, laid, camera_moves)) : bracket;
  }
  if (may_be_slices && looks_like_hazy_slices(sample)) return slices;
  const SceneReading burst = as_burst(sample, laid, camera_moves);
  return focus.is_close() ? split_between(burst, as_focus_bracket(sample, laid)) : burst;
}

}  // namespace cairn::scene
