#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/align/flow.hpp"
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

/// The variance of the difference, and a little for rounding.
std::vector<float> misfits_in_blocks(const Raster& one, const Raster& other) {
  constexpr int kSide = 16;
  const float rounding = 0.004F * static_cast<float>(reach_of(other).above);
  std::vector<float> misfits;
  for (int top = 0; top + kSide <= one.height; top += kSide) {
    for (int left = 0; left + kSide <= one.width; left += kSide) {
      float mean = 0;
      float squares = 0;
      for (int i = 0; i < kSide * kSide; ++i) {
        const float difference =
            one.at(left + i % kSide, top + i / kSide) - other.at(left + i % kSide, top + i / kSide);
        mean += difference / (kSide * kSide);
        squares += difference * difference / (kSide * kSide);
      }
      misfits.push_back(squares - mean * mean + rounding * rounding);
    }
  }
  return misfits;
}

/// A trial on the first and the last frame: whether a field of shifts takes away half of what still differs
/// in a twenty-fifth of the picture. Fitting noise alone takes about a tenth.
bool bending_helps(const Sample& sample, const Overlay& laid) {
  constexpr int kSpacing = 8;
  Raster middle = laid.rasters[sample.middle];
  std::ranges::replace_if(
      middle.values, [](float value) { return !std::isfinite(value); }, 0.0F);
  const align::FlowMatcher matcher(
      middle, kSpacing, std::max(working_level(sample.reference()).noise, 0.002 * reach_of(middle).above),
      align::FlowMatcher::Cause::depth);
  return std::ranges::any_of(std::array{&laid.rasters.front(), &laid.rasters.back()}, [&](const Raster* end) {
    if (end->values.size() != middle.values.size()) return false;
    Raster frame = *end;
    double own = 0;
    double wanted = 0;
    for (std::size_t i = 0; i < frame.values.size(); ++i) {
      if (std::isfinite(frame.values[i]))
        std::tie(own, wanted) = std::pair(own + frame.values[i], wanted + middle.values[i]);
    }
    std::ranges::transform(frame.values, middle.values, frame.values.begin(), [&](float value, float other) {
      return std::isfinite(value) && own > 0 ? static_cast<float>(value * wanted / own) : other;
    });
    const std::vector<float> before = misfits_in_blocks(frame, middle);
    const std::vector<float> after =
        misfits_in_blocks(unbent(frame, matcher.match(frame, sample.stop)), middle);
    const auto mended =
        std::transform_reduce(before.begin(), before.end(), after.begin(), std::size_t{0}, std::plus(),
                              [](float was, float is) { return is < was / 2 ? 1U : 0U; });
    return 25 * mended > before.size();
  });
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
