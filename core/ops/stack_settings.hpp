#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/steps/edit.hpp"

// The plain values that say how frames become a stack. Names are the command line's, in each enum's order.

namespace cairn {

inline constexpr double kMaxThreshold = 100;
inline constexpr int kMaxGrow = 100;

/// What sigma, winsor and robust drop.
struct Rejection {
  /// In spreads below and above the median; above 0, up to kMaxThreshold.
  double low = 3;
  double high = 3;
  /// Widens each frame's rejected areas by a disc of this radius.
  int grow = 0;

  bool operator==(const Rejection&) const = default;
};

constexpr bool rejects(StackMethod method) {
  return method == StackMethod::sigma || method == StackMethod::winsor || method == StackMethod::robust;
}

enum class Normalize { none, offset, gain };
enum class Weighting { none, noise };
enum class Alignment { none, automatic, shift, stars, features };
enum class Crop { none, common };

inline constexpr std::array<std::string_view, 3> kNormalizeNames{"none", "offset", "gain"};
inline constexpr std::array<std::string_view, 2> kWeightingNames{"none", "noise"};
inline constexpr std::array<std::string_view, 5> kAlignmentNames{"none", "auto", "shift", "stars",
                                                                 "features"};
inline constexpr std::array<std::string_view, 2> kCropNames{"none", "common"};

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
