#pragma once

#include "core/ops/lattice.hpp"

// The warp's arithmetic, written once for both back ends: the natural cubic spline through 6 × 6 samples.
// It is about as sharp as Lanczos-3, and unlike it moves a slope by exactly the distance asked.

namespace cairn {

inline constexpr int kWarpTaps = 6;
/// How many taps lie before the sample that a position rounds down to.
inline constexpr int kWarpLead = 2;
/// The result is cut into cells of this size, from its top-left corner.
inline constexpr int kCellWidth = 128;
inline constexpr int kCellHeight = 32;
/// How far evening out the noise of a warped frame looks.
inline constexpr int kEveningReach = 2;

/// A sample of the frame, and how far beyond it a position lies, from 0 to 1.
struct WarpPosition {
  int x;
  int y;
  float across;
  float down;

  CAIRN_SHARED int nearest_x() const { return x + static_cast<int>(across >= 0.5F); }
  CAIRN_SHARED int nearest_y() const { return y + static_cast<int>(down >= 0.5F); }
  /// A frame covers its pixels' squares, which reach half a pixel beyond the outermost centres.
  CAIRN_SHARED bool within(int width, int height) const {
    return (static_cast<int>(static_cast<unsigned>(nearest_x()) < static_cast<unsigned>(width)) &
            static_cast<int>(static_cast<unsigned>(nearest_y()) < static_cast<unsigned>(height))) != 0;
  }
};

/// Where a cell's pixels lie in the frame. Its middle is placed in doubles on the host, so floats carry only
/// short distances, and a position is as exact at column 1,000,000 as at column 1.
struct WarpCell {
  /// Beyond any frame, and well within an int.
  static constexpr float kFar = 1e8F;

  int x = 0;
  int y = 0;
  float x_rest = 0;
  float y_rest = 0;
  /// The homography about the middle: each is what a step right and a step down add.
  float x_steps[2] = {};
  float y_steps[2] = {};
  float w_steps[2] = {};

  CAIRN_SHARED WarpPosition locate(int column, int row, const Shift& bend = {}) const {
    constexpr int kMiddleColumn = kCellWidth / 2;
    constexpr int kMiddleRow = kCellHeight / 2;
    const auto u = static_cast<float>(column - kMiddleColumn);
    const auto v = static_cast<float>(row - kMiddleRow);
    const float scale = 1 / (1 + (w_steps[0] * u + w_steps[1] * v));
    const float dx = bounded(x_rest + (x_steps[0] * u + x_steps[1] * v) * scale + bend.x);
    const float dy = bounded(y_rest + (y_steps[0] * u + y_steps[1] * v) * scale + bend.y);
    const int left = rounded_down(dx);
    const int top = rounded_down(dy);
    return {x + left, y + top, dx - static_cast<float>(left), dy - static_cast<float>(top)};
  }

 private:
  /// NaN becomes far too.
  static CAIRN_SHARED float bounded(float distance) { return fabsf(distance) < kFar ? distance : kFar; }
  static CAIRN_SHARED int rounded_down(float distance) {
    const auto whole = static_cast<int>(distance);
    return whole - static_cast<int>(distance < static_cast<float>(whole));
  }
};

struct SplineWeights {
  float taps[kWarpTaps];

  CAIRN_SHARED float operator()(const float* samples) const {
    return ((taps[0] * samples[0] + taps[1] * samples[1]) + (taps[2] * samples[2] + taps[3] * samples[3])) +
           (taps[4] * samples[4] + taps[5] * samples[5]);
  }
};

CAIRN_SHARED SplineWeights spline_weights(float fraction) {
  const float rest = 1 - fraction;
  // How much the curvatures at the two middle samples count.
  const float before = (rest * rest - 1) * rest;
  const float after = (fraction * fraction - 1) * fraction;
  const float first = after * (4.0F / 209) - before * (15.0F / 209);
  const float last = before * (4.0F / 209) - after * (15.0F / 209);
  return {{first, -6 * first, rest + (after * (96.0F / 209) - before * (151.0F / 209)),
           fraction + (before * (96.0F / 209) - after * (151.0F / 209)), -6 * last, last}};
}

struct SampleSpan {
  float low;
  float high;
};

CAIRN_SHARED SampleSpan span_of(float a, float b, float c, float d) {
  return {smaller(smaller(a, b), smaller(c, d)), larger(larger(a, b), larger(c, d))};
}

/// The spline through the taps that start at `first`; NaN unless all are finite.
///
/// Against ringing it stays within the four nearest samples, except where these stand above (or below) their
/// neighbours on both sides. An edge never does; a star does, and so keeps its peak and its width.
CAIRN_SHARED float clamped_spline(const float* first, std::ptrdiff_t pitch, const SplineWeights& across,
                                  const SplineWeights& down, const SampleSpan& possible) {
  const float* const above = first + pitch;
  const float* const upper = first + 2 * pitch;
  const float* const lower = first + 3 * pitch;
  const float* const below = first + 4 * pitch;
  const float rows[kWarpTaps] = {across(first), across(above), across(upper),
                                 across(lower), across(below), across(first + 5 * pitch)};
  const float value = down(rows);

  const SampleSpan inner = span_of(upper[2], upper[3], lower[2], lower[3]);
  const SampleSpan sides = span_of(upper[1], upper[4], lower[1], lower[4]);
  const SampleSpan ends = span_of(above[2], above[3], below[2], below[3]);
  const float peak = larger(inner.high - sides.high, 0.0F) + larger(inner.high - ends.high, 0.0F);
  const float pit = larger(sides.low - inner.low, 0.0F) + larger(ends.low - inner.low, 0.0F);
  const float low = larger(inner.low - 0.5F * pit, possible.low);
  const float high = smaller(inner.high + 0.5F * peak, possible.high);
  return smaller(larger(value, low), high) + value * 0;
}

/// One channel of a developed frame, or the part of it that some cells read.
struct WarpSource {
  Plane samples;
  /// Of the whole frame.
  int width = 0;
  int height = 0;
  SampleSpan possible = {};

  /// The frame's outermost samples continue beyond it.
  CAIRN_SHARED float at(int x, int y) const {
    return *samples.at<float>(smaller(larger(x, 0), width - 1), smaller(larger(y, 0), height - 1));
  }
};

CAIRN_SHARED bool is_finite(float value) {
  return !is_nan(value * 0);
}

/// The result is missing only where the nearest sample is, so holes neither grow nor bleed: other missing
/// taps stand in as the bilinear mean of the nearest ones that are there.
CAIRN_SHARED float warped_sample(const WarpSource& source, const WarpPosition& at) {
  if (!at.within(source.width, source.height)) return missing_float();
  const float nearest = source.at(at.nearest_x(), at.nearest_y());
  if (!is_finite(nearest)) return settled(nearest);

  float taps[kWarpTaps * kWarpTaps];
  for (int row = 0; row < kWarpTaps; ++row) {
    for (int column = 0; column < kWarpTaps; ++column)
      taps[row * kWarpTaps + column] = source.at(at.x - kWarpLead + column, at.y - kWarpLead + row);
  }
  const SplineWeights across = spline_weights(at.across);
  const SplineWeights down = spline_weights(at.down);
  const float value = clamped_spline(taps, kWarpTaps, across, down, source.possible);
  if (!is_nan(value)) return value + 0.0F;

  float sum = 0;
  float weights = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const float tap = taps[(kWarpLead + corner / 2) * kWarpTaps + kWarpLead + corner % 2];
    const float weight =
        (corner % 2 == 1 ? at.across : 1 - at.across) * (corner / 2 == 1 ? at.down : 1 - at.down);
    sum += is_finite(tap) ? weight * (tap - nearest) : 0;
    weights += is_finite(tap) ? weight : 0;
  }
  const float stand_in = nearest + sum / weights;
  for (float& tap : taps) tap = is_finite(tap) ? tap : stand_in;
  const float mended = clamped_spline(taps, kWarpTaps, across, down, source.possible);
  return (is_nan(mended) ? nearest : mended) + 0.0F;
}

}  // namespace cairn
