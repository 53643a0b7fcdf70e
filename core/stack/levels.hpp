#pragma once

#include "core/stack/held_frames.hpp"

// Frames' levels and noise, from a few whole rows, and the gains and weights that follow from them.

namespace cairn {

/// Up to `count` rows of the area, evenly spread.
std::vector<Rect> spread_rows(const Rect& area, std::int64_t count);

/// The mean of the values ranked from `low` to `high`, as shares of their number; 0 for none. It reorders
/// them.
double mean_between(std::vector<float>& values, double low, double high);

/// The standard deviation of values about 0, little moved by a quarter of outliers; 0 for none. It reorders
/// them.
double robust_spread(std::vector<float>& values);

/// The noise of samples in rows of this width, from the differences between near ones.
double noise_along_rows(std::span<const float> samples, std::size_t width);

/// The step between the values of frames that had integer samples. Cameras shift 12 or 14 bits up to fill 16,
/// and editors widen 8, which leaves steps larger than 1. Frames that warping has left between steps are
/// passed over.
float sample_step(const Store& store, const std::vector<int>& frames);

Glance glance_at(const HeldFrames& held, int slot);

/// Measures frames as they are stored, before any adjustment and without black borders. Any number of threads
/// may share one.
class LevelMeter {
 public:
  LevelMeter(const HeldFrames& held, int reference);

  /// For each channel, the frame's level and the reference's, both over the pixels that both have: a gradient
  /// would otherwise make a shifted frame seem brighter.
  std::vector<double> levels(int frame) const;
  /// For each channel, from the differences between near pixels.
  std::vector<double> noise(int frame) const;

 private:
  const HeldFrames& held_;
  std::vector<Rect> rows_;
  std::int64_t channel_samples_;
  std::vector<float> reference_;
};

/// What brings one channel's level to the reference's. Nothing if no gain can.
std::optional<Adjustment> adjustment_for(Normalize normalize, double level, double reference_level);

/// The inverses of the variances, with 1 for the best. A frame without measurable noise is taken as typical.
std::vector<float> weights_for(std::vector<double> variances);

}  // namespace cairn
