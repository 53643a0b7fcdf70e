#pragma once

#include "core/image/sample.hpp"
#include "core/ops/choice.hpp"

// The stack methods. All else that Cairn knows of one, but for its arithmetic, follows from its row here.

namespace cairn {

enum class StackMethod {
  mean,
  sum,
  min,
  max,
  median,
  stddev,
  sigma,
  winsor,
  robust,
  focus,
  trails,
  fuse,
  hdr
};

/// The cheapest way to make a method's result. The first three can also be made in tiles.
enum class Integrator {
  /// Adds frames as they arrive.
  totals,
  /// Takes a few frames at a time, with the result so far as one of them.
  extremes,
  /// Needs every frame's samples of a pixel at once.
  tiles,
  /// Merges Laplacian pyramids as frames arrive. It evens out their levels itself, and has a depth map.
  pyramid,
  /// Takes several passes over held frames, and minds their levels itself. See core/compose.
  composed
};

enum MethodTrait : unsigned {
  kSorts = 1,
  /// It takes thresholds, and has a rejection map.
  kRejects = 2,
  kTakesWeights = 4,
  /// Its result is a typical frame with less noise.
  kAverages = 8,
  /// Its result keeps its numbers at any depth.
  kAddsLight = 16,
  /// It needs the stack's noise to be measured first.
  kNeedsNoise = 32,
  kClips = kSorts | kRejects | kTakesWeights | kAverages
};

struct MethodRow : Choice {
  /// As in "Chose: robust average".
  std::string_view phrase = {};
  Integrator integrator = Integrator::tiles;
  unsigned traits = 0;
  /// The least depth that keeps what it gains.
  SampleType depth = SampleType::u16;
  /// Measured on one core of an AMD EPYC: for each sample of the result, and for each 16-bit sample of a
  /// frame.
  double result_nanoseconds = 0;
  double frame_nanoseconds = 0;
};

constexpr MethodRow about(StackMethod method) {
  constexpr SampleType k8 = SampleType::u8;
  constexpr SampleType k16 = SampleType::u16;
  constexpr SampleType k32 = SampleType::f32;
  // clang-format off
  switch (method) {
    case StackMethod::mean:
      return {{"mean", "Average", "Least noise, when nothing moves.", "average", 1},
              "average", Integrator::totals, kTakesWeights | kAverages, k16, 2, 0.15};
    case StackMethod::sum:
      return {{"sum", "Sum", "Adds up the light, for measuring.", "", 2},
              "sum", Integrator::totals, kAddsLight, k32, 2, 0.15};
    case StackMethod::robust:
      return {{"robust", "Remove outliers", "An average without people, planes or specks.", "", 3},
              "robust average", Integrator::tiles, kClips | kNeedsNoise, k16, 40, 1};
    case StackMethod::median:
      return {{"median", "Median", "Drops what moves, but keeps more noise.", "", 4},
              "median", Integrator::tiles, kSorts | kAverages, k16, 2, 0.6};
    case StackMethod::sigma:
      return {{"sigma", "Sigma clipping", "Classic rejection, for 10 frames or more.", "", 5},
              "sigma-clipped average", Integrator::tiles, kClips, k16, 20, 1};
    case StackMethod::winsor:
      return {{"winsor", "Winsorized clipping", "Firmer rejection, for noisy sky frames.", "", 6},
              "winsorized average", Integrator::tiles, kClips | kNeedsNoise, k16, 140, 1.2};
    case StackMethod::max:
      return {{"max", "Brightest", "For star trails and projections.", "", 7},
              "brightest of each pixel", Integrator::extremes, 0, k8, 2, 0.15};
    case StackMethod::min:
      return {{"min", "Darkest", "Keeps dark things on a bright ground.", "", 8},
              "darkest of each pixel", Integrator::extremes, 0, k8, 2, 0.15};
    case StackMethod::stddev:
      return {{"stddev", "Variation", "The standard deviation: shows what changed.", "", 9},
              "standard deviation", Integrator::tiles, 0, k32, 4, 0.6};
    case StackMethod::focus:
      return {{"focus", "Sharpest parts", "Merges a focus bracket, front to back.", "", 10},
              "sharpest detail of all frames", Integrator::pyramid, 0, k16, 30, 12};
    case StackMethod::trails:
      return {{"trails", "Star trails", "Unbroken trails, without aircraft or flashes.", "", 11},
              "star trails", Integrator::composed, 0, k16, 60, 0.6};
    case StackMethod::fuse:
      return {{"fuse", "Blend exposures", "A finished picture from an exposure bracket.", "", 12},
              "fusion of the exposures", Integrator::composed, 0, k16, 0, 0};
    case StackMethod::hdr:
      return {{"hdr", "High dynamic range", "Linear light from a bracket, for an HDR editor.", "", 13},
              "radiance from the exposures", Integrator::composed, 0, k32, 0, 0};
  }
  // clang-format on
  return {};
}

inline constexpr auto kStackMethodNames = words_of<StackMethod>();

constexpr bool has(StackMethod method, MethodTrait trait) {
  return (about(method).traits & trait) == trait;
}

constexpr bool rejects(StackMethod method) {
  return has(method, kRejects);
}

constexpr bool blends_exposures(StackMethod method) {
  return method == StackMethod::fuse || method == StackMethod::hdr;
}

/// Whether each result pixel comes from the frames' samples at that pixel alone.
constexpr bool works_by_pixel(StackMethod method) {
  return about(method).integrator < Integrator::pyramid;
}

}  // namespace cairn
