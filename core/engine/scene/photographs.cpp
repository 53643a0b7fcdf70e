#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "core/align/align.hpp"
#include "core/engine/scene/likeness.hpp"
#include "core/engine/scene/readings.hpp"

namespace cairn::scene {
namespace {

using align::Raster;

/// A camera counts as fixed if no frame's corner moves by this many pixels, and most by less than half.
constexpr double kStill = 1;
constexpr int kOutlineSide = 560;
/// As glows() takes it, for frames whose headers do not name a microscope.
constexpr double kStarkGlow = 5;
constexpr double kFocusShare = 0.1;
/// A walker far away covers about this much of a picture.
constexpr double kSubjectShare = 0.0005;

/// The sample's frames, laid on its reference as far as they can be.
struct Overlay {
  std::vector<Raster> rasters;
  /// For each other frame that could be aligned: how far it moves, and the share of it that then differs.
  std::vector<double> movements;
  std::vector<double> changes;
};

/// Without the fine levels, which would take most of the time and only add precision.
align::Sketch outline(const align::Sketch& sketch) {
  align::Sketch small{sketch.width, sketch.height, {}, sketch.gain, {}, sketch.quality};
  small.levels.assign(sketch.levels.begin() + static_cast<std::ptrdiff_t>(sketch.level_within(kOutlineSide)),
                      sketch.levels.end());
  return small;
}

Overlay overlay(const Sample& sample, Alignment method) {
  const std::size_t count = sample.frames.size();
  const auto match = [&](std::size_t reference, std::size_t frame) {
    const align::Sketch& to = sample.frames[reference].sketch;
    const align::Sketch& from = sample.frames[frame].sketch;
    const auto rough = match_frames(outline(to), outline(from), method, sample.stop).transform;
    // Whether a large frame has moved at all shows only in its fine levels.
    const int scale = to.levels[to.level_within(kOutlineSide)].scale;
    if (!rough || scale <= 2 || align::largest_movement(*rough, to.width, to.height) > scale / 2.0)
      return rough;
    return match_frames(to, from, method, sample.stop).transform;
  };
  std::vector<std::optional<Transform>> transforms(count);
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) { transforms[i] = match(sample.middle, i); });

  Overlay laid{std::vector<Raster>(count), {}, {}};
  laid.rasters[sample.middle] = laid_on(sample.reference(), {});
  for (const int step : {-1, 1}) {
    Transform last;
    for (std::size_t i = sample.middle + step; i < count; i += step) {
      const align::Sketch& frame = sample.frames[i].sketch;
      std::optional<Transform>& transform = transforms[i];
      if (!transform && i - step != sample.middle) {
        // The ends of a focus bracket may have nothing sharp in common with its middle.
        transform = match(i - step, i);
        if (transform) transform = last.after(*transform);
      }
      last = transform.value_or(last);
      laid.rasters[i] = laid_on(frame, last);
      if (!transform) continue;
      // Strong blur can mislead the matching.
      const align::Level& still = working_level(frame);
      const Raster& middle = laid.rasters[sample.middle];
      if (align::largest_movement(last, frame.width, frame.height) > 2 * still.scale &&
          correlation(middle, laid.rasters[i]) < correlation(middle, still.raster)) {
        last = {};
        laid.rasters[i] = laid_on(frame, last);
      }
      laid.movements.push_back(align::largest_movement(last, frame.width, frame.height));
      laid.changes.push_back(changed_share(laid.rasters[sample.middle], laid.rasters[i]));
    }
  }
  return laid;
}

double share_out_of_focus(const Sample& sample, const Overlay& laid) {
  double noise = 0;
  for (const Specimen& frame : sample.frames)
    noise +=
        working_level(frame.sketch).noise / frame.sketch.gain / static_cast<double>(sample.frames.size());
  return share_sharper_elsewhere(laid.rasters, noise);
}

bool mostly_aligned(const Sample& sample, const Overlay& laid) {
  return 2 * laid.movements.size() >= sample.frames.size() - 1;
}

bool moves(const Overlay& laid) {
  const auto beyond = [&](double limit) {
    return std::ranges::count_if(laid.movements, [&](double pixels) { return pixels > limit; });
  };
  return beyond(kStill) > 0 || 2 * beyond(kStill / 2) > std::ssize(laid.movements);
}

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

/// A wide-field microscope's slices never stop being alike, as each holds the blur of the others.
bool looks_like_hazy_slices(const Sample& sample) {
  if (sample.shape.channels != 1 || !glows(sample, kStarkGlow)) return false;
  const Likeness likeness = likeness_of(sample);
  return likeness.next > 0.4 &&
         1 - std::min(likeness.least, likeness.ends) > std::max(0.02, 1.5 * (1 - likeness.next));
}

/// Whether moving the frames removes most of how they differ.
bool alignment_explains(const Sample& sample, const Overlay& laid) {
  const Raster& middle = laid.rasters[sample.middle];
  double before = 0;
  double after = 0;
  for (std::size_t i = 0; i < sample.frames.size(); ++i) {
    before += 1 - correlation(middle, working_level(sample.frames[i].sketch).raster);
    after += 1 - correlation(middle, laid.rasters[i]);
  }
  return after < 0.6 * before;
}

SceneReading microscope(std::string reason, const SceneSettings& settings, std::optional<Scene> other = {}) {
  return {Scene::microscope, std::move(reason), other, settings};
}

}  // namespace

SceneReading reading_of(Scene scene, std::string reason, std::optional<Scene> other) {
  return {scene, std::move(reason), other, usual_settings(scene)};
}

SceneReading read_photographs(const Sample& sample) {
  const Overlay laid = overlay(sample, Alignment::features);
  const bool aligned = mostly_aligned(sample, laid);
  const double pixels = laid.movements.empty() ? 0 : std::ranges::max(laid.movements);
  const double side = std::max(sample.reference().width, sample.reference().height);
  const Raster& middle = laid.rasters[sample.middle];
  const SceneReading slices =
      reading_of(Scene::microscope, "something bright on a dark ground changes from slice to slice",
                 Scene::focus_bracket);
  const SceneReading subjects =
      reading_of(Scene::moving_subjects, "the view stays while things pass through it");

  // A planet on black changes as much as slices do when it drifts, but alignment undoes that.
  const bool camera_moves = aligned && moves(laid) && alignment_explains(sample, laid);
  if (!camera_moves && looks_like_slices(sample)) return slices;
  if (share_out_of_focus(sample, laid) > kFocusShare) {
    SceneReading reading = reading_of(Scene::focus_bracket, "each frame is sharp in a different part");
    if (!aligned || !moves(laid)) reading.settings = {StackMethod::focus};
    return reading;
  }
  if (!camera_moves && looks_like_hazy_slices(sample)) return slices;

  const bool doubtful = !camera_moves && laid.movements.size() + 1 < sample.frames.size();
  if (doubtful || pixels > 0.15 * side) {
    // Before a plain wall, the subject is all that alignment can hold on to.
    const auto changed = [&](const Specimen& frame) {
      return changed_share(middle, laid_on(frame.sketch, {}));
    };
    double most = 0;
    for (const Specimen& frame : sample.frames) most = std::max(most, changed(frame));
    const Reach reach = reach_of(middle);
    const bool plain_ground = reach.level > 0.25 * reach.above;
    if (most > kSubjectShare && most < 0.08 && plain_ground) return subjects;
  }
  if (!aligned) return reading_of(Scene::plain, "the frames show nothing that Cairn recognises");
  const bool things_pass = std::ranges::max(laid.changes) > kSubjectShare;
  if (!moves(laid)) {
    const auto differs = [&](const align::Sketch& frame) {
      return changed_share(middle, laid_on(frame, {})) > kSubjectShare;
    };
    return things_pass || sample.any_other(differs)
               ? subjects
               : reading_of(Scene::plain, "nothing moves from frame to frame");
  }
  // A tripod gives a little in the wind.
  if (things_pass && pixels < 0.002 * side) {
    SceneReading reading = reading_of(Scene::moving_subjects,
                                      "the view hardly moves while things pass through it", Scene::handheld);
    reading.settings.align = Alignment::features;
    return reading;
  }
  return reading_of(Scene::handheld,
                    fmt::format("the view moves by up to {:.0f} pixel{}", pixels, pixels < 1.5 ? "" : "s"));
}

bool looks_like_slices(const Sample& sample) {
  if (!glows(sample, kStarkGlow)) return false;
  const Likeness likeness = likeness_of(sample);
  return likeness.next > 0.4 && likeness.ends < 0.8 * likeness.next;
}

SceneReading read_slices(const Sample& sample) {
  const std::string slices = fmt::format("{} slices", sample.count);
  if (glows(sample)) return microscope(slices + " of something bright on a dark ground", {StackMethod::max});
  if (share_out_of_focus(sample, overlay(sample, Alignment::shift)) > kFocusShare)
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
