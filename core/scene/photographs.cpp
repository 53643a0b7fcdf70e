#include <fmt/core.h>

#include <algorithm>

#include "core/scene/likeness.hpp"
#include "core/scene/overlay.hpp"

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

}  // namespace

SceneReading read_photographs(const Sample& sample) {
  const Overlay laid = overlay(sample, Alignment::features);
  const bool aligned = mostly_aligned(sample, laid);
  const double pixels = laid.movements.empty() ? 0 : std::ranges::max(laid.movements);
  const double side = std::max(sample.reference().width, sample.reference().height);
  const Raster& middle = laid.rasters[sample.middle];
  SceneReading slices =
      reading_of(Scene::microscope, "something bright on a dark ground changes from slice to slice",
                 Scene::focus_bracket);
  SceneReading subjects = reading_of(Scene::moving_subjects, "the view stays while things pass through it");

  // A planet on black changes as much as slices do when it drifts, but alignment undoes that.
  const bool camera_moves = aligned && moves(laid) && alignment_explains(sample, laid);
  if (!camera_moves && looks_like_slices(sample)) return slices;
  if (focus_moves(sample, laid)) {
    SceneReading reading = reading_of(Scene::focus_bracket, "each frame is sharp in a different part");
    if (!aligned || !moves(laid)) reading.settings = {StackMethod::focus};
    return reading;
  }
  if (!camera_moves && looks_like_hazy_slices(sample)) return slices;

  const bool doubtful = !camera_moves && laid.movements.size() + 1 < sample.frames.size();
  if ((doubtful || pixels > 0.15 * side) && passes_a_plain_wall(sample, middle)) return subjects;
  if (!aligned) return reading_of(Scene::plain, "the frames show nothing that Cairn recognises");
  const double change = std::ranges::max(laid.changes);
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
  if (change > 20 * kSubjectShare && pixels < 0.002 * side) {
    SceneReading reading = reading_of(Scene::moving_subjects,
                                      "the view hardly moves while things pass through it", Scene::handheld);
    reading.settings.align = Alignment::features;
    return reading;
  }
  return reading_of(Scene::handheld,
                    fmt::format("the view moves by up to {:.0f} pixel{}", pixels, pixels < 1.5 ? "" : "s"));
}

}  // namespace cairn::scene
