#include "core/scene/overlay.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "core/align/align.hpp"
#include "core/scene/likeness.hpp"

namespace cairn::scene {
namespace {

using align::Raster;

/// A camera counts as fixed if no frame's corner moves by this many pixels, and most by less than half.
constexpr double kStill = 1;
constexpr int kOutlineSide = 560;

/// Without the fine levels, which would take most of the time and only add precision.
align::Sketch outline(const align::Sketch& sketch) {
  align::Sketch small{sketch.width, sketch.height, {}, sketch.gain, {}, sketch.quality};
  small.levels.assign(sketch.levels.begin() + static_cast<std::ptrdiff_t>(sketch.level_within(kOutlineSide)),
                      sketch.levels.end());
  return small;
}

Transforms align_sample(const Sample& sample, Alignment method) {
  const std::size_t count = sample.frames.size();
  Transforms transforms(count);
  if (method == Alignment::none) return transforms;
  tbb::parallel_for(std::size_t{0}, count,
                    [&](std::size_t i) { transforms[i] = match_roughly(sample, sample.middle, i, method); });
  const Raster& middle = working_level(sample.reference()).raster;
  for (const int step : {-1, 1}) {
    Transform last;
    for (std::size_t i = sample.middle + step; i < count; i += step) {
      const align::Sketch& frame = sample.frames[i].sketch;
      std::optional<Transform>& transform = transforms[i];
      if (!transform && i - step != sample.middle) {
        // The ends of a focus bracket may have nothing sharp in common with its middle.
        transform = match_roughly(sample, i - step, i, method);
        if (transform) transform = last.after(*transform);
      }
      if (!transform) continue;
      // Strong blur can mislead the matching.
      const align::Level& still = working_level(frame);
      if (align::largest_movement(*transform, frame.width, frame.height) > 2 * still.scale &&
          correlation(middle, laid_on(frame, *transform)) < correlation(middle, still.raster))
        transform = Transform();
      last = *transform;
    }
  }
  return transforms;
}

}  // namespace

std::optional<Transform> match_roughly(const Sample& sample, std::size_t reference, std::size_t frame,
                                       Alignment method) {
  const align::Sketch& to = sample.frames[reference].sketch;
  const align::Sketch& from = sample.frames[frame].sketch;
  if (method == Alignment::stars) return match_frames(to, from, method, sample.stop).transform;
  const auto rough = match_frames(outline(to), outline(from), method, sample.stop).transform;
  // Whether a large frame has moved at all shows only in its finer level.
  const int scale = to.levels[to.level_within(kOutlineSide)].scale;
  if (!rough || scale <= 2 || align::largest_movement(*rough, to.width, to.height) > scale / 2.0)
    return rough;
  return match_frames(to, from, method, sample.stop).transform;
}

Overlay overlay(const Sample& sample, Alignment method) {
  if (!sample.tried.contains(method)) sample.tried[method] = align_sample(sample, method);
  const Transforms& found = sample.tried[method];
  const std::size_t count = sample.frames.size();
  Overlay laid{std::vector<Raster>(count), std::vector<Transform>(count), {}};
  for (const int step : {-1, 1}) {
    for (std::size_t i = sample.middle + step; i < count; i += step) {
      laid.transforms[i] = found[i].value_or(laid.transforms[i - step]);
      if (found[i])
        laid.movements.push_back(
            align::largest_movement(*found[i], sample.reference().width, sample.reference().height));
    }
  }
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
    laid.rasters[i] = laid_on(sample.frames[i].sketch, laid.transforms[i]);
  });
  return laid;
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

double farthest_movement(const Overlay& laid) {
  return laid.movements.empty() ? 0 : std::ranges::max(laid.movements);
}

Misfit misfit_of(const Sample& sample, std::size_t frame, const Raster& laid) {
  // At half the size, or a dim frame's noise would be most of the misfit either way.
  const Raster middle = align::halved(working_level(sample.reference()).raster);
  return {1 - correlation(middle, align::halved(working_level(sample.frames[frame].sketch).raster)),
          1 - correlation(middle, align::halved(laid))};
}

Misfit misfit_of(const Sample& sample, const Overlay& laid) {
  Misfit sum;
  int count = 0;
  for (std::size_t i = 0; i < sample.frames.size(); ++i) {
    const align::Sketch& frame = sample.frames[i].sketch;
    if (align::largest_movement(laid.transforms[i], frame.width, frame.height) <= kStill / 2) continue;
    const Misfit one = misfit_of(sample, i, laid.rasters[i]);
    sum = {sum.still + one.still, sum.moved + one.moved};
    ++count;
  }
  return count == 0 ? sum : Misfit{sum.still / count, sum.moved / count};
}

Crop crop_for(const Sample& sample, const Overlay& laid) {
  // The subject is what stands out of the ground. Trimming takes about as much of it as of the picture,
  // unless it lies at an edge.
  constexpr double kMostExcessLoss = 0.15;
  // Under a half, since the frames that were not sampled take some more.
  constexpr double kMostTrimmed = 0.4;
  const Raster& middle = laid.rasters[sample.middle];
  const double ground = reach_of(middle).level;
  double pixels = 0;
  double pixels_lost = 0;
  double subject = 0;
  double subject_lost = 0;
  for (std::size_t i = 0; i < middle.values.size(); i += 3) {
    const double standing_out = (middle.values[i] - ground) * (middle.values[i] - ground);
    if (std::isnan(standing_out)) continue;
    pixels += 1;
    subject += standing_out;
    if (std::ranges::none_of(laid.rasters, [&](const Raster& one) { return std::isnan(one.values[i]); }))
      continue;
    pixels_lost += 1;
    subject_lost += standing_out;
  }
  if (pixels_lost > kMostTrimmed * pixels) return Crop::none;
  return subject > 0 && subject_lost / subject > pixels_lost / pixels + kMostExcessLoss ? Crop::none
                                                                                        : Crop::common;
}

}  // namespace cairn::scene
