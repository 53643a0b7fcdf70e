#pragma once

#include "core/ops/pixel_maths.hpp"

// The passes that measure every pixel of a frame, written once for both back ends.

namespace cairn {

/// For a sum of channels. The limit is far beyond any real sample, yet its square can be summed.
CAIRN_SHARED float usable_light(float sum) {
  return fabsf(sum) < 1e15F ? sum : missing_float();
}

/// Mirrored at the edges, so that a hot pixel is never its own neighbour.
CAIRN_SHARED int mirrored(int at, int size) {
  return larger(0, smaller(at < 0 ? -at : at < size ? at : size - 2, size - 1));
}

/// Pulls a lone hot or dead pixel, or one of a pair, back to its neighbours.
template <class Tap>
CAIRN_SHARED float without_outlier(const Tap& tap) {
  float highest = larger(tap(-1, 0), tap(1, 0));
  float lowest = smaller(tap(-1, 0), tap(1, 0));
  float next_highest = lowest;
  float next_lowest = highest;
  const auto take = [&](float value) {
    next_highest = larger(next_highest, smaller(highest, value));
    highest = larger(highest, value);
    next_lowest = smaller(next_lowest, larger(lowest, value));
    lowest = smaller(lowest, value);
  };
  take(tap(-1, -1));
  take(tap(0, -1));
  take(tap(1, -1));
  take(tap(-1, 1));
  take(tap(0, 1));
  take(tap(1, 1));
  const float allowed = 2 * (next_highest - next_lowest);
  const float cooled = tap(0, 0) > next_highest + allowed ? next_highest : tap(0, 0);
  return cooled < next_lowest - allowed ? next_lowest : cooled;
}

/// The samples of one channel in a square: added down each column, and then across.
struct SquareTotal {
  static constexpr float kNoPeak = -3.4028234e38F;

  float sum = 0;
  float count = 0;
  float peak = kNoPeak;

  /// Samples nearer to 0 than `least` are missing. The upper limit keeps sums finite.
  CAIRN_SHARED void add(float sample, float least) {
    const bool counts =
        (static_cast<int>(fabsf(sample) >= least) & static_cast<int>(fabsf(sample) < 1e30F)) != 0;
    sum += counts ? sample : 0;
    count += counts ? 1.0F : 0;
    peak = larger(peak, counts ? sample : -3.4028234e38F);
  }
  CAIRN_SHARED void add(const SquareTotal& column) {
    sum += column.sum;
    count += column.count;
    peak = larger(peak, column.peak);
  }
  /// NaN where a third of the square is missing.
  CAIRN_SHARED float mean(int size) const {
    return 3 * count > static_cast<float>(2 * size * size) ? sum / count : missing_float();
  }
};

}  // namespace cairn
