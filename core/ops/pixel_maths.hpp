#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/image/plane.hpp"

// The arithmetic of every operation, written once for both back ends.

namespace cairn {

template <class To, class From>
CAIRN_SHARED To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

template <class T>
CAIRN_SHARED bool is_nan(T value) {
  if constexpr (std::is_floating_point_v<T>) return std::isnan(value);
  return false;
}

CAIRN_SHARED float missing_float() {
  return same_bits<float>(0x7FC00000U);
}

/// Processors disagree on a NaN's bits and on how −0 compares, so neither leaves an operation.
CAIRN_SHARED float settled(float value) {
  return is_nan(value) ? missing_float() : value + 0.0F;
}

enum class Extreme : std::uint8_t { min, max };

/// The value that changes no minimum or maximum.
template <class T>
CAIRN_SHARED T neutral(Extreme extreme) {
  if constexpr (std::is_floating_point_v<T>) {
    return same_bits<float>(extreme == Extreme::min ? 0x7F800000U : 0xFF800000U);
  } else {
    return extreme == Extreme::min ? static_cast<T>(~0U) : T{0};
  }
}

/// A thousand times the grey value.
template <class Number>
CAIRN_SHARED Number weighted_grey(Number red, Number green, Number blue) {
  return 299 * red + 587 * green + 114 * blue;
}

template <class T>
CAIRN_SHARED T grey_of(T red, T green, T blue) {
  if constexpr (std::is_floating_point_v<T>) {
    return settled(static_cast<float>(weighted_grey<double>(red, green, blue) / 1000));
  } else {
    return static_cast<T>((weighted_grey<std::uint32_t>(red, green, blue) + 500) / 1000);
  }
}

template <class T>
CAIRN_SHARED T difference_of(T high, T low) {
  if constexpr (std::is_floating_point_v<T>) return settled(high - low);
  return static_cast<T>(high - low);
}

/// A change of units, kept as a ratio so that integer results can be rounded exactly.
struct Rescale {
  double multiplier = 1;
  double divisor = 1;
};

/// total ÷ count in the new units, rounded once, halves up. For integer totals the product is exact and the
/// quotient errs by less than its distance from any half, so doubles round as exact arithmetic would.
template <class Out>
CAIRN_SHARED Out rounded_sample(double total, double count, const Rescale& rescale, std::uint32_t& clipped) {
  const double value = total * rescale.multiplier / (count * rescale.divisor);
  if constexpr (std::is_floating_point_v<Out>) {
    return settled(static_cast<float>(value));
  } else {
    constexpr double kTop = opaque_value(kSampleTypeOf<Out>);
    const double raised = value + 0.5;
    const bool low = !(raised >= 0);
    const bool high = raised >= kTop + 1;
    clipped += static_cast<std::uint32_t>(low) + static_cast<std::uint32_t>(high);
    return static_cast<Out>(static_cast<std::int32_t>(low ? 0.0 : high ? kTop : raised));
  }
}

/// Counts of result samples that deserve a warning.
template <class Count>
struct Tally {
  Count clipped = 0;
  /// No frame had a sample there.
  Count missing = 0;
  /// Only some frames had.
  Count partial = 0;

  template <class Other>
  void add(const Tally<Other>& other) {
    clipped += other.clipped;
    missing += other.missing;
    partial += other.partial;
  }
};

/// How a stack's totals become its result.
struct StackFinish {
  bool average = true;
  std::uint32_t frames = 0;
  Rescale rescale;
};

template <class Out>
CAIRN_SHARED Out stacked_sample(double total, std::uint32_t count, const StackFinish& finish,
                                Tally<std::uint32_t>& tally) {
  tally.missing += static_cast<std::uint32_t>(count == 0);
  tally.partial += static_cast<std::uint32_t>(count != 0 && count != finish.frames);
  const auto divisor = static_cast<std::int32_t>(finish.average ? larger(count, 1U) : 1U);
  const Out sample = rounded_sample<Out>(total, divisor, finish.rescale, tally.clipped);
  if constexpr (std::is_floating_point_v<Out>) return count == 0 ? missing_float() : sample;
  return sample;
}

inline constexpr int kToneLevels = 65536;

/// Takes sample values to positions in a table of screen values.
struct ToneRange {
  float black = 0;
  float gain = 1;

  CAIRN_SHARED int level(float value) const {
    const float position = (value - black) * gain + 0.5F;
    return position > 0 ? static_cast<int>(smaller(position, float{kToneLevels - 1})) : 0;
  }
};

/// The samples under one screen pixel, of one channel.
struct BoxTotal {
  float sum = 0;
  float count = 0;
};

/// Takes one channel's samples to value × gain + offset, before the tone curve that all channels share.
struct ChannelBalance {
  float gain = 1;
  float offset = 0;

  CAIRN_SHARED BoxTotal operator()(const BoxTotal& box) const {
    return {box.sum * gain + offset * box.count, box.count};
  }
};

struct ColourBalance {
  ChannelBalance red = {};
  ChannelBalance green = {};
  ChannelBalance blue = {};
};

template <class T>
CAIRN_SHARED float opacity_of(const BoxTotal& alpha) {
  return alpha.sum / (alpha.count * static_cast<float>(opaque_value(kSampleTypeOf<T>)));
}

/// 0xAARRGGBB, transparent where a channel has no samples. `opacity` runs from 0 to 1.
CAIRN_SHARED std::uint32_t screen_pixel(const BoxTotal& red, const BoxTotal& green, const BoxTotal& blue,
                                        float opacity, const ToneRange& range, const std::uint8_t* table) {
  if (red.count == 0 || green.count == 0 || blue.count == 0) return 0;
  const auto shade = [&](const BoxTotal& box) -> std::uint32_t {
    return table[range.level(box.sum / box.count)];
  };
  const float alpha = opacity > 0 ? larger(smaller(opacity, 1.0F) * 255 + 0.5F, 1.0F) : 0;
  return static_cast<std::uint32_t>(alpha) << 24 | shade(red) << 16 | shade(green) << 8 | shade(blue);
}

}  // namespace cairn
