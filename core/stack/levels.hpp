#pragma once

#include "core/recipe/findings.hpp"
#include "core/stack/store.hpp"

// Frames' levels and noise, from a few whole rows, and the gains and weights that follow from them.

namespace cairn {

/// Up to `count` rows of the area, evenly spread.
std::vector<Rect> spread_rows(const Rect& area, std::int64_t count);

/// The standard deviation of values about 0, little moved by a quarter of outliers; 0 for none. It reorders
/// them.
double robust_spread(std::vector<float>& values);

/// The step between the values of frames that had integer samples. Cameras shift 12 or 14 bits up to fill 16,
/// and editors widen 8, which leaves steps larger than 1. Frames that warping has left between steps are
/// passed over.
float sample_step(const Store& store, const std::vector<int>& frames);

/// Measures frames as they are stored, before any adjustment. Any number of threads may share one.
class LevelMeter {
 public:
  LevelMeter(const Store& store, int reference);

  /// For each channel, the frame's level and the reference's, both over the pixels that both have: a gradient
  /// would otherwise make a shifted frame seem brighter.
  std::vector<double> levels(int frame) const;
  /// For each channel, from the differences between near pixels.
  std::vector<double> noise(int frame) const;

 private:
  std::vector<float> sample(int frame) const;

  const Store& store_;
  std::vector<Rect> rows_;
  std::int64_t channel_samples_;
  std::vector<float> reference_;
};

/// What brings one channel's level to the reference's. Nothing if no gain can.
std::optional<Adjustment> adjustment_for(Normalize normalize, double level, double reference_level);

/// The inverses of the variances, with 1 for the best. A frame without measurable noise is taken as typical.
std::vector<float> weights_for(std::vector<double> variances);

}  // namespace cairn
