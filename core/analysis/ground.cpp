#include "core/analysis/ground.hpp"

#include <cmath>

#include "core/align/filters.hpp"
#include "core/align/fit.hpp"
#include "core/align/interruptible.hpp"
#include "core/align/sky_mask.hpp"
#include "core/align/star_patterns.hpp"
#include "core/ops/host_planes.hpp"
#include "core/ops/tone.hpp"

namespace cairn {
namespace {

using align::Raster;

/// More would not lower the noise enough to find anything more.
constexpr std::size_t kMostMaskFrames = 24;

Stencil as_stencil(const Raster& mask) {
  Stencil stencil{{0, 0, 1, mask.width, mask.height}};
  std::ranges::transform(mask.values, stencil.nodes.begin(), [](float sky) { return sky > 0.5F ? 255 : 0; });
  return stencil;
}

/// The reference's stars that are found where the sky's turning takes them, and not where they were.
std::vector<Point> moving_stars(const Survey& survey, const Plan& plan) {
  const auto reference = survey.loader.sketch(plan.reference, Alignment::stars);
  std::vector<Point> stars;
  for (const Frame& frame : {plan.frames.front(), plan.frames.back()}) {
    if (!frame.movement) continue;
    const align::StarMap others(survey.loader.sketch(frame, Alignment::stars)->stars);
    const WarpPlan warp(frame.shape, *frame.movement, frame.bending);
    for (const align::Star& star : reference->stars) {
      const Point there = warp.in_frame(star.centre);
      const align::Star* const met = others.nearest(there, 1.5);
      if (met != nullptr &&
          align::distance(met->centre, there) < align::distance(met->centre, star.centre) / 2)
        stars.push_back(star.centre);
    }
  }
  return stars;
}

Stencil found_mask(const Survey& survey, const Plan& plan) {
  const std::vector<Point> stars = moving_stars(survey, plan);
  const Rect whole = bounds(plan.shape);
  // Where nothing moves, sky and ground are stacked alike.
  if (stars.empty())
    return {{0, 0, 1, whole.width, whole.height}, std::vector<std::uint8_t>(whole.pixels(), 255)};
  std::vector<Frame> frames(std::min(kMostMaskFrames, plan.frames.size()));
  for (std::size_t i = 0; i < frames.size(); ++i)
    frames[i] = plan.frames[i * (plan.frames.size() - 1) / std::max<std::size_t>(frames.size() - 1, 1)];
  Raster mean(whole.width, whole.height);
  Raster lowest = mean;
  float count = 0;
  survey.catalog.for_each(
      frames, survey.runtime, survey.loader.room_for_opening(byte_count(whole.pixels(), SampleType::f32)),
      [&](const Frame& frame, const Warn& warn) {
        return [&, own = std::make_shared<const Raster>(survey.loader.full_luminance(frame, warn))] {
          count += 1;
          for (std::size_t i = 0; i < mean.values.size(); ++i) {
            mean.values[i] += (own->values[i] - mean.values[i]) / count;
            lowest.values[i] = count == 1 ? own->values[i] : std::min(lowest.values[i], own->values[i]);
          }
        };
      });
  return as_stencil(align::find_sky(std::move(mean), std::move(lowest), stars));
}

Stencil given_mask(const std::filesystem::path& path, const Shape& frames, Runtime& runtime) {
  const Image image =
      open_image(path)->read(0, runtime.diagnostics.warner(Concern::file, path), runtime.stop());
  if (bounds(image.shape()) != bounds(frames)) {
    throw FileError(path,
                    "the mask is " + describe(image.shape()) + ", but the frames are " + describe(frames),
                    "Give it the frames' width and height, with white for the sky.");
  }
  const double white = full_scale(image);
  Stencil mask{Lattice::over(bounds(frames), 1)};
  with_sample_type(image.type(), [&]<class T>(T) {
    std::ranges::transform(image.plane<T>(image.channels() / 2), mask.nodes.begin(),
                           [&](T sample) { return sample > white / 2 ? 255 : 0; });
  });
  return mask;
}

void paint_mask(const Stroke& stroke, Stencil& mask) {
  const Rect area = stroke.reach().clipped({0, 0, mask.lattice.columns, mask.lattice.rows});
  const std::vector<float> cover = stroke.coverage(area);
  for (std::int64_t i = 0; i < area.pixels(); ++i) {
    if (cover[i] > 0.5F)
      mask.nodes[mask.lattice.index(area.x + static_cast<int>(i % area.width),
                                    area.y + static_cast<int>(i / area.width))] =
          stroke.source == kSkyStroke ? 255 : 0;
  }
}

}  // namespace

void mask_the_ground(const Survey& survey, const Recipe& recipe, Plan& plan) {
  const Stopwatch watch(survey.runtime.timings, "align");
  const align::Interruptible interruptible(survey.runtime.stop());
  Shared<Stencil>& found = survey.findings.sky;
  if (recipe.mask.empty() && !(found && found->lattice == Lattice::over(bounds(plan.shape), 1)))
    found = Shared(found_mask(survey, plan));
  Stencil mask = recipe.mask.empty() ? *found : given_mask(recipe.mask, plan.shape, survey.runtime);
  for (const Stroke& stroke : recipe.mask_strokes) paint_mask(stroke, mask);

  Raster sky(mask.lattice.columns, mask.lattice.rows);
  std::ranges::copy(mask.nodes, sky.values.begin());
  // As far as the warp's spline reaches.
  const Shared usable(as_stencil(align::eroded(sky, kWarpTaps / 2)));
  plan.sky = Shared(std::move(mask));
  std::erase_if(plan.frames, [&](const Frame& frame) { return survey.catalog.is_out(frame); });
  for (Frame& frame : plan.frames) frame.bending.usable = usable;
  plan.reference.bending.usable = usable;
}

}  // namespace cairn
