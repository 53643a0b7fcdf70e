#include "core/scene/overlay.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "core/align/align.hpp"
#include "core/scene/likeness.hpp"

namespace cairn::scene {
namespace {

using align::Raster;

/// A camera counts as fixed if no frame's corner moves by this many pixels, and most by less than half.
constexpr double kStill = 1;
constexpr int kOutlineSide = 560;
constexpr double kFocusShare = 0.1;

/// Without the fine levels, which would take most of the time and only add precision.
align::Sketch outline(const align::Sketch& sketch) {
  align::Sketch small{sketch.width, sketch.height, {}, sketch.gain, {}, sketch.quality};
  small.levels.assign(sketch.levels.begin() + static_cast<std::ptrdiff_t>(sketch.level_within(kOutlineSide)),
                      sketch.levels.end());
  return small;
}

}  // namespace

Overlay overlay(const Sample& sample, Alignment method) {
  const std::size_t count = sample.frames.size();
  const auto match = [&](std::size_t reference, std::size_t frame) {
    const align::Sketch& to = sample.frames[reference].sketch;
    const align::Sketch& from = sample.frames[frame].sketch;
    const auto rough = match_frames(outline(to), outline(from), method, sample.stop).transform;
    // Whether a large frame has moved at all shows only in its finer level.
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

bool mostly_aligned(const Sample& sample, const Overlay& laid) {
  return 2 * laid.movements.size() >= sample.frames.size() - 1;
}

bool moves(const Overlay& laid) {
  const auto beyond = [&](double limit) {
    return std::ranges::count_if(laid.movements, [&](double pixels) { return pixels > limit; });
  };
  return beyond(kStill) > 0 || 2 * beyond(kStill / 2) > std::ssize(laid.movements);
}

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

bool focus_moves(const Sample& sample, const Overlay& laid) {
  double noise = 0;
  for (const Specimen& frame : sample.frames)
    noise +=
        working_level(frame.sketch).noise / frame.sketch.gain / static_cast<double>(sample.frames.size());
  return share_sharper_elsewhere(laid.rasters, noise) > kFocusShare;
}

}  // namespace cairn::scene
