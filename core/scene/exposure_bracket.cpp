#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/scene/likeness.hpp"
#include "core/scene/overlay.hpp"

namespace cairn::scene {
namespace {

/// A JPEG's tone curve shows a stop as about 1.4 times the brightness. Without tags it takes two stops to
/// tell a bracket from changing light, and three to be sure.
constexpr double kLeastUntaggedRatio = 1.8;
constexpr double kSureUntaggedRatio = 2.5;

double mean_light(const Specimen& frame) {
  double sum = 0;
  double count = 0;
  for (const float value : frame.sketch.levels.back().raster.values) {
    if (std::isnan(value)) continue;
    sum += value;
    count += 1;
  }
  return count > 0 ? sum / count / frame.sketch.gain : 0;
}

/// One dark or lit-up frame among equal ones makes no bracket.
bool most_are_equal(const std::vector<double>& lights) {
  return std::ranges::any_of(lights, [&](double light) {
    return 2 * std::ranges::count_if(lights,
                                     [&](double other) { return std::abs(other - light) < 0.08 * light; }) >
           std::ssize(lights);
  });
}

}  // namespace

bool is_tagged_as_bracket(const Sample& sample) {
  return std::ranges::any_of(sample.frames, [&](const Specimen& frame) {
    const Capture& capture = frame.header.capture;
    return capture.auto_bracket || std::abs(capture.exposure_bias.value_or(0) -
                                            sample.header().capture.exposure_bias.value_or(0)) > 0.25;
  });
}

std::optional<SceneReading> read_exposure_bracket(const Sample& sample) {
  std::vector<double> lights(sample.frames.size());
  std::ranges::transform(sample.frames, lights.begin(), mean_light);
  const auto [least, most] = std::ranges::minmax_element(lights);
  if (!(*least > 0) || most_are_equal(lights)) return std::nullopt;
  const double ratio = *most / *least;
  const std::optional<double>& darkest = sample.frames[least - lights.begin()].header.stops;
  const std::optional<double>& brightest = sample.frames[most - lights.begin()].header.stops;
  const bool timed = darkest && brightest;
  const bool tagged = is_tagged_as_bracket(sample);
  if (tagged) {
    if (ratio < 1.15) return std::nullopt;
  } else if (timed) {
    // A camera that only follows changing light alters its exposure, but keeps the picture's brightness.
    if (*brightest - *darkest < 0.9 || ratio < 1.3) return std::nullopt;
  } else if (ratio < kLeastUntaggedRatio || (looks_stained(sample) && looks_like_slices(sample))) {
    return std::nullopt;
  }

  const Overlay laid = overlay(sample, Alignment::features);
  const auto same_view = [&](const align::Raster& one) {
    return correlation(one, laid.rasters[sample.middle]) > 0.5;
  };
  if (!tagged && !timed && (!mostly_aligned(sample, laid) || !std::ranges::all_of(laid.rasters, same_view)))
    return std::nullopt;
  SceneReading reading =
      reading_of(Scene::exposure_bracket,
                 timed && *brightest > *darkest
                     ? fmt::format("the exposures span {:.1f} stops", *brightest - *darkest)
                     : fmt::format("one view is {:.1f} times as bright in one frame as in another", ratio));
  reading.settings.crop = crop_for(sample, laid);
  const bool still = !mostly_aligned(sample, laid) || !moves(laid);
  if (still) reading.settings = {StackMethod::fuse};
  if (!tagged && !timed && ratio < kSureUntaggedRatio) {
    reading.other = Scene::handheld;
    reading.split = true;
  }
  return reading;
}

}  // namespace cairn::scene
