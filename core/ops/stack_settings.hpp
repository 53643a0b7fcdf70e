#pragma once

#include <optional>

#include "core/ops/methods.hpp"

// The plain values that say how frames become a stack.

namespace cairn {

inline constexpr double kMaxThreshold = 100;
inline constexpr int kMaxGrow = 100;
inline constexpr int kFinestDrizzle = 3;

/// What sigma, winsor and robust drop.
struct Rejection {
  /// In spreads below and above the median; above 0, up to kMaxThreshold.
  double low = 3;
  double high = 3;
  /// Widens each frame's rejected areas by a disc of this radius.
  int grow = 0;

  bool operator==(const Rejection&) const = default;
};

enum class Normalize { none, offset, gain, flux, local };
enum class Weighting { none, noise };
enum class Alignment { none, automatic, shift, stars, features, local, nightscape, comet };
enum class Crop { none, common };

constexpr Choice about(Normalize normalize) {
  switch (normalize) {
    case Normalize::none: return {"none", "As they are"};
    case Normalize::offset: return {"offset", "Match by adding"};
    case Normalize::gain: return {"gain", "Match by scaling"};
    case Normalize::flux: return {"flux", "Match by the subject's light"};
    case Normalize::local: return {"local", "Match light and gradients"};
  }
  return {};
}

/// Whether the gain comes from the light that frames share, and not from their overall level.
constexpr bool matches_light(Normalize normalize) {
  return normalize == Normalize::flux || normalize == Normalize::local;
}

constexpr Choice about(Weighting weighting) {
  switch (weighting) {
    case Weighting::none: return {"none", "Equal"};
    case Weighting::noise: return {"noise", "By noise"};
  }
  return {};
}

struct AlignerRow : Choice {
  /// As in "Chose: average, aligned on the stars".
  std::string_view phrase = {};
};

constexpr AlignerRow about(Alignment alignment) {
  switch (alignment) {
    case Alignment::none: return {{"none", "None", "Stacks the frames as they lie."}, "not aligned"};
    case Alignment::automatic: return {{"auto", "Automatic", "Picks one of the ways below."}, "aligned"};
    case Alignment::shift:
      return {{"shift", "By shifting", "Moves without turning: microscopes and planets."},
              "aligned by shifting"};
    case Alignment::stars:
      return {{"stars", "By stars", "Follows drift and any rotation."}, "aligned on the stars"};
    case Alignment::features:
      return {{"features", "By details", "For handheld photos and focus brackets."}, "aligned on features"};
    case Alignment::local:
      return {{"local", "Place by place", "For planets, and bursts with near and far things."},
              "aligned place by place"};
    case Alignment::nightscape:
      return {{"nightscape", "Stars and ground", "The sky follows the stars; the ground stands still."},
              "with the sky aligned and the ground as it stands"};
    case Alignment::comet:
      return {{"comet", "Comet and stars", "Both come out sharp. It needs the frames' times."},
              "aligned on both the comet and the stars"};
  }
  return {};
}

/// Whether each frame's one transform is not all that there is to it.
constexpr bool bends(Alignment alignment) {
  return alignment == Alignment::local || alignment == Alignment::nightscape || alignment == Alignment::comet;
}

/// Whether the result joins two stacks that are aligned differently.
constexpr bool joins_stacks(Alignment alignment) {
  return alignment == Alignment::nightscape || alignment == Alignment::comet;
}

/// How it moves whole frames.
constexpr Alignment for_whole_frames(Alignment alignment) {
  return alignment == Alignment::nightscape || alignment == Alignment::comet ? Alignment::stars
         : alignment == Alignment::local                                     ? Alignment::automatic
                                                                             : alignment;
}

constexpr Choice about(Crop crop) {
  switch (crop) {
    case Crop::none: return {"none", "None"};
    case Crop::common: return {"common", "To what all cover"};
  }
  return {};
}

inline constexpr auto kNormalizeNames = words_of<Normalize>();
inline constexpr auto kWeightingNames = words_of<Weighting>();
inline constexpr auto kAlignmentNames = words_of<Alignment>();
inline constexpr auto kCropNames = words_of<Crop>();

/// How good a frame is. Noise and background are in its own units.
struct FrameQuality {
  /// Larger is sharper. It compares only within a batch.
  double sharpness = 0;
  double noise = 0;
  double background = 0;
  int stars = 0;
  /// For a sky: the stars' full width at half maximum in pixels, and their short axis over their long one.
  std::optional<double> star_width = {};
  std::optional<double> roundness = {};

  bool operator==(const FrameQuality&) const = default;
};

}  // namespace cairn
