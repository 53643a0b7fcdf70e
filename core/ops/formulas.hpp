#pragma once

#include <variant>

#include "core/ops/warp_maths.hpp"

// The arithmetic of the finishing steps, written once for both back ends. A formula gives the float at (x, y)
// of a new plane. It uses only operations that IEEE 754 rounds exactly, and a missing sample stays missing.

namespace cairn::formula {

CAIRN_SHARED float sample(const Plane& plane, int x, int y) {
  return *plane.at<float>(x, y);
}

/// The plane's outermost samples continue beyond it.
CAIRN_SHARED float nearest_sample(const Plane& plane, int x, int y) {
  const Rect& area = plane.area;
  return sample(plane, smaller(larger(x, area.x), area.right() - 1),
                smaller(larger(y, area.y), area.bottom() - 1));
}

/// NaN passes through.
CAIRN_SHARED float within(float value, float lowest, float highest) {
  return smaller(larger(value, lowest), highest);
}

/// base ^ exponent for a base from 0 to 1 and an exponent above 0, to about a millionth. The libraries of
/// CPUs and GPUs round powers differently.
CAIRN_SHARED float unit_power(float base, float exponent) {
  constexpr std::int32_t kRootOfHalf = 0x3F3504F3;
  constexpr std::int32_t kOctave = 1 << 23;
  const auto bits = same_bits<std::int32_t>(base > 1e-30F ? base : 1e-30F);
  const std::int32_t octave = (bits - kRootOfHalf) >> 23;
  const auto mantissa = same_bits<float>(bits - octave * kOctave);
  const float t = (mantissa - 1) / (mantissa + 1);
  const float u = t * t;
  const float fraction = t * (2.88539008F + u * (0.96179669F + u * (0.57707802F + u * 0.43425594F)));
  const float logarithm = larger((static_cast<float>(octave) + fraction) * exponent, -126.0F);
  const auto whole = static_cast<std::int32_t>(logarithm - 0.5F);
  const float z = (logarithm - static_cast<float>(whole)) * 0.69314718F;
  const float rest =
      1 + z * (1 + z * (0.5F + z * (1.0F / 6 + z * (1.0F / 24 + z * (1.0F / 120 + z * (1.0F / 720))))));
  return base > 0 ? rest * same_bits<float>((whole + 127) * kOctave) : base;
}

template <class T>
struct Widened {
  Plane source;
  float divisor = 1;

  CAIRN_SHARED float operator()(int x, int y) const {
    return static_cast<float>(*source.at<T>(x, y)) / divisor;
  }
};

/// Missing where the pixel is transparent.
struct Visible {
  Plane source;
  Plane alpha;

  CAIRN_SHARED float operator()(int x, int y) const {
    const float value = sample(source, x, y);
    return sample(alpha, x, y) == 0 ? missing_float() : value;
  }
};

/// Cut out, mirrored or turned by right angles.
struct Moved {
  Plane source;
  /// The source's column and row are across[0] × x + across[1] × y + across[2], and likewise.
  int across[3];
  int down[3];

  CAIRN_SHARED float operator()(int x, int y) const {
    return nearest_sample(source, across[0] * x + across[1] * y + across[2],
                          down[0] * x + down[1] * y + down[2]);
  }
};

/// Turned by any angle, with the spline that aligns frames.
struct Turned {
  WarpSource source;
  /// As in Moved.
  double across[3];
  double down[3];
  float outside;

  CAIRN_SHARED float operator()(int x, int y) const {
    const double column = across[0] * x + across[1] * y + across[2];
    const double row = down[0] * x + down[1] * y + down[2];
    const double left = floor(column);
    const double top = floor(row);
    const WarpPosition at{static_cast<int>(left), static_cast<int>(top), static_cast<float>(column - left),
                          static_cast<float>(row - top)};
    return at.within(source.width, source.height) ? warped_sample(source, at) : outside;
  }
};

/// Scaled along one axis by a Catmull-Rom spline, which widens as the image shrinks. Against ringing, the
/// result stays within the samples under the spline's central lobe.
struct Rescaled {
  Plane source;
  bool vertical;
  /// Source samples for each new one.
  double ratio;

  CAIRN_SHARED float operator()(int x, int y) const {
    const double centre = ((vertical ? y : x) + 0.5) * ratio - 0.5;
    const auto middle = static_cast<int>(floor(centre + 0.5));
    const auto offset = static_cast<float>(middle - centre);
    const auto spread = static_cast<float>(larger(ratio, 1.0));
    const int reach = static_cast<int>(2 * spread) + 1;
    const auto read = [&](int i) {
      return vertical ? nearest_sample(source, x, middle + i) : nearest_sample(source, middle + i, y);
    };
    const float own = read(0);
    SampleSpan span{own, own};
    float sum = 0;
    float weights = 0;
    for (int i = -reach; i <= reach; ++i) {
      const float value = read(i);
      const float d = fabsf(static_cast<float>(i) + offset) / spread;
      if (d >= 2 || !is_finite(value)) continue;
      const float weight = d < 1 ? (1.5F * d - 2.5F) * d * d + 1 : ((2.5F - 0.5F * d) * d - 4) * d + 2;
      sum += weight * (value - own);
      weights += weight;
      if (d < 1) span = {smaller(span.low, value), larger(span.high, value)};
    }
    return is_finite(own) ? within(own + sum / weights, span.low, span.high) : own;
  }
};

/// Blurred along one axis by a symmetric kernel. A missing neighbour counts as the centre.
struct Blurred {
  static constexpr int kMostTaps = 60;

  Plane source;
  bool vertical;
  int spacing;
  /// On each side. The centre has what their weights leave of 1.
  int taps;
  float weights[kMostTaps];

  static CAIRN_SHARED float pull(float centre, float before, float after) {
    const float one = before - centre;
    const float other = after - centre;
    return (fabsf(one) < 1e37F ? one : 0.0F) + (fabsf(other) < 1e37F ? other : 0.0F);
  }
  CAIRN_SHARED float operator()(int x, int y) const {
    const float centre = sample(source, x, y);
    float sum = 0;
    for (int tap = 0; tap < taps; ++tap) {
      const int dx = vertical ? 0 : (tap + 1) * spacing;
      const int dy = vertical ? (tap + 1) * spacing : 0;
      sum += weights[tap] *
             pull(centre, nearest_sample(source, x - dx, y - dy), nearest_sample(source, x + dx, y + dy));
    }
    return centre + sum;
  }
};

struct Scaled {
  Plane source;
  float gain = 1;
  float offset = 0;

  CAIRN_SHARED float operator()(int x, int y) const { return sample(source, x, y) * gain + offset; }
};

struct Mixed {
  Plane sources[3];
  float weights[3];

  CAIRN_SHARED float operator()(int x, int y) const {
    return sample(sources[0], x, y) * weights[0] + sample(sources[1], x, y) * weights[1] +
           sample(sources[2], x, y) * weights[2];
  }
};

/// Less a polynomial background, plus an even one.
struct Flattened {
  static constexpr int kTerms = 8;

  Plane source;
  /// [j][i] goes with uⁱ vʲ, where u is x × across[0] + across[1], and v likewise.
  float terms[kTerms][kTerms];
  float across[2];
  float down[2];
  /// The background is held within these, where no sky steadies it.
  SampleSpan span;
  float level;
  /// What is darker than the sky is ground, and is changed only in proportion.
  bool spares_ground;

  CAIRN_SHARED float operator()(int x, int y) const {
    const float u = static_cast<float>(x) * across[0] + across[1];
    const float v = static_cast<float>(y) * down[0] + down[1];
    float sum = 0;
    for (int i = kTerms - 1; i >= 0; --i) {
      float term = 0;
      for (int j = kTerms - 1 - i; j >= 0; --j) term = term * v + terms[j][i];
      sum = sum * u + term;
    }
    const float sky = within(sum, span.low, span.high);
    const float value = sample(source, x, y);
    const float share = within(value / (0.8F * sky), 0, 1);
    return value - (sky - level) * (spares_ground ? share : 1.0F);
  }
};

/// From `black` to `black` + `range` as 0 to `white`, clipped, and bent by a power.
struct Levelled {
  Plane source;
  float black;
  float range;
  float exponent;
  float white;

  CAIRN_SHARED float operator()(int x, int y) const {
    const float share = within((sample(source, x, y) - black) / range, 0, 1);
    const float bent = unit_power(share, exponent);
    return (exponent == 1 ? share : bent) * white;
  }
};

/// Through a curve whose entries lie at the squares of even steps, where tone curves bend most. It goes on
/// straight beyond its ends.
struct Curved {
  static constexpr int kSteps = 4096;

  Plane source;
  /// Entry i is for the value top × (i ÷ kSteps)².
  const float* table;
  float top;

  CAIRN_SHARED float operator()(int x, int y) const {
    const float place = sample(source, x, y) / top * float{kSteps * kSteps};
    const int i = static_cast<int>(smaller(sqrtf(place > 0 ? place : 0.0F), float{kSteps - 1}));
    const float beyond = (place - static_cast<float>(i * i)) / static_cast<float>(2 * i + 1);
    return table[i] + (table[i + 1] - table[i]) * beyond;
  }
};

/// Lifted by the midtones transfer function. Each channel by itself would bleach the stars, and all by their
/// mean would make them gaudy, so it goes half way.
struct Stretched {
  /// The channel itself comes first. A grey one is all three.
  Plane sources[3];
  float blacks[3];
  float gain;
  /// The curve's slope at black.
  float lift;
  float white;

  CAIRN_SHARED float share(int channel, int x, int y) const {
    return within((sample(sources[channel], x, y) - blacks[channel]) * gain, 0, 1);
  }
  CAIRN_SHARED float operator()(int x, int y) const {
    const float own = share(0, x, y);
    const float second = share(1, x, y);
    const float third = share(2, x, y);
    const float mean = (own + second + third) * (1.0F / 3);
    const float highest = larger(own, larger(second, third));
    const float together = 1 / larger((1 + (lift - 1) * mean) / lift, highest);
    const float alone = lift / (1 + (lift - 1) * own);
    return own * (alone + together) * (0.5F * white);
  }
};

/// Green, held to the mean of red and blue: subtractive chromatic noise reduction.
struct Degreened {
  Plane red;
  Plane green;
  Plane blue;

  CAIRN_SHARED float operator()(int x, int y) const {
    return smaller(sample(green, x, y), 0.5F * (sample(red, x, y) + sample(blue, x, y)));
  }
};

struct Thresholded {
  Plane source;
  float level;
  float white;

  CAIRN_SHARED float operator()(int x, int y) const {
    const float value = sample(source, x, y);
    return value > level ? white : value <= level ? 0.0F : value;
  }
};

/// `under`, with a channel's range added to it as 0 to `strength`, up to `white`.
struct Tinted {
  Plane under;
  /// 0 for the first channel, which has nothing under it.
  float kept;
  Plane source;
  float low;
  float range;
  float strength;
  float white;

  CAIRN_SHARED float operator()(int x, int y) const {
    const float below = sample(under, x, y);
    const float share = within((sample(source, x, y) - low) / range, 0, 1);
    return smaller((kept != 0 ? below : 0.0F) + share * strength, white);
  }
};

/// The share of a difference that stands out of noise of this variance: a Wiener filter's gain.
CAIRN_SHARED float significance(float difference, float variance) {
  const float square = smaller(difference * difference, 1e30F);
  return square / (square + variance + 1e-30F);
}

/// What sharpening adds to the brightness. It may not dig under the darkest place nearby, which is what makes
/// rings, except a little where that lies well above the sky.
struct Detail {
  Plane light;
  Plane fine;
  Plane coarse;
  /// The minimum of `fine` over the neighbourhood.
  Plane floor;
  float amount;
  float variance;
  float sky;

  CAIRN_SHARED float operator()(int x, int y) const {
    const float own = sample(light, x, y);
    const float blurred = sample(fine, x, y);
    const float finest = own - blurred;
    const float detail = finest * significance(finest, variance) + 0.5F * (blurred - sample(coarse, x, y));
    const float lowest = smaller(own, sample(floor, x, y));
    const float change = larger(amount * detail, lowest - own - 0.1F * larger(lowest - sky, 0.0F));
    return is_finite(change) ? change : 0.0F;
  }
};

/// A channel takes of the detail as much as it has of the light above the sky, so that hues stay.
struct Sharpened {
  Plane source;
  Plane light;
  Plane detail;
  float own_sky;
  float sky;
  /// Well above the noise, so that noise alone has no hue.
  float faint;

  CAIRN_SHARED float operator()(int x, int y) const {
    const float value = sample(source, x, y);
    const float share =
        (larger(value - own_sky, 0.0F) + faint) / (larger(sample(light, x, y) - sky, 0.0F) + faint);
    return value + sample(detail, x, y) * (share < 3 ? share : 3.0F);
  }
};

/// `total`, less the noise in one scale of the starlet transform: the difference of two blurs.
struct Shrunk {
  Plane total;
  Plane finer;
  Plane coarser;
  float variance;
  /// Of the noise, the share that goes.
  float strength;

  CAIRN_SHARED float operator()(int x, int y) const {
    const float detail = sample(finer, x, y) - sample(coarser, x, y);
    const float kept = significance(detail, variance);
    const float noise = detail * (1 - kept) * (1 - kept) * (1 + 2 * kept) * strength;
    return sample(total, x, y) - (is_finite(noise) ? noise : 0.0F);
  }
};

/// With `value` painted on as far as `ink`, from 0 to 1, covers it. The ink's plane may be smaller.
struct Inked {
  Plane source;
  Plane ink;
  float value;

  CAIRN_SHARED float operator()(int x, int y) const {
    const float cover = ink.area.contains({x, y, 1, 1}) ? sample(ink, x, y) : 0.0F;
    const float own = sample(source, x, y);
    return cover == 0 ? own : own * (1 - cover) + value * cover;
  }
};

using Any = std::variant<Widened<std::uint8_t>, Widened<std::uint16_t>, Visible, Moved, Turned, Rescaled,
                         Blurred, Scaled, Mixed, Flattened, Levelled, Curved, Stretched, Degreened,
                         Thresholded, Tinted, Detail, Sharpened, Shrunk, Inked>;

}  // namespace cairn::formula
