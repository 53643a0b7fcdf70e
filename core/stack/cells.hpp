#pragma once

#include "core/stack/held_frames.hpp"

namespace cairn {

/// Samples count as saturated from this share of their ceiling. JPEG leaves them a little below it.
inline constexpr double kNearlySaturated = 0.97;

/// A held frame reduced to the means of small squares, before any adjustment. Light is compared in these, so
/// that seeing and small errors of alignment matter little.
struct Cells {
  struct Layer {
    /// NaN where most of the square is missing.
    std::vector<float> means;
    /// Of one mean.
    double noise = 0;
  };

  /// Reads all of the frame. Its nearest samples stand in for the warp's.
  Cells(const HeldFrames& held, int slot, const std::stop_token& stop);

  int count() const { return columns * rows; }
  int channels() const { return std::max(1, static_cast<int>(layers.size()) - 1); }
  /// The mean of the channels.
  const Layer& grey() const { return layers.back(); }
  bool has(int cell) const { return !is_nan(grey().means[cell]); }
  bool is_burnt(int cell) const { return peaks[cell] >= kNearlySaturated * ceiling; }
  bool is_sound(int cell) const { return has(cell) && !is_burnt(cell); }
  Point centre(int cell) const;

  /// Pixels along a side of a square.
  int size;
  int columns;
  int rows;
  /// One for each channel, and then the grey one if there are several.
  std::vector<Layer> layers;
  /// Each square's highest sample in any channel.
  std::vector<float> peaks;
  /// As Metadata::saturation.
  double ceiling = 0;
};

}  // namespace cairn
