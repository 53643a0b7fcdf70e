#pragma once

#include "core/ops/rejection_maths.hpp"

// A tile of a stack on its way through a method, and what each stage does to one of its pixels:
//   judge    sorts the samples, and gives the median or the lowest and highest value to keep
//   mark     sets a bit for each sample outside those bounds
//   widen    joins the channels' bits, or grows them, or both
//   settle   makes the widened bits final
//   fold     takes the samples whose bit is clear, in frame order, to the result

namespace cairn {

inline constexpr int kMaskBits = 32;

/// Pixels are numbered row by row. Pointers are to one back end's memory. Each array holds planes that lie
/// `pitch` entries apart: one for each channel, or for each channel and word of bits.
struct CombineTile {
  StackMethod method = StackMethod::mean;
  /// Of the method's row, which a kernel cannot look up.
  unsigned traits = 0;
  Thresholds thresholds;
  int frames = 0;
  int channels = 0;
  SampleType type = SampleType::u8;
  int width = 0;
  int height = 0;
  /// The rest of the tile is there only so that rejected areas can grow into this part.
  Rect inner;
  std::int64_t pitch = 0;

  /// Each frame's samples of the first channel, then of the second.
  const std::byte* const* samples = nullptr;
  /// One for each frame, or null.
  const float* weights = nullptr;
  /// One for each channel, for robust.
  const NoiseFloor* floors = nullptr;

  float* lowest = nullptr;
  float* highest = nullptr;
  std::uint32_t* rejected = nullptr;
  /// Null where no sample can be missing.
  std::uint32_t* present = nullptr;

  std::byte* result = nullptr;
  SampleType result_type = SampleType::u8;
  Rescale rescale;
  /// Set to 1 where a pixel lacks a channel; null for a float result, which says so itself.
  std::uint8_t* absent = nullptr;
  /// The share of frames rejected at each pixel, 65535 for all; or null.
  std::uint16_t* shares = nullptr;

  CAIRN_SHARED std::int64_t pixels() const { return std::int64_t{width} * height; }
  CAIRN_SHARED int words() const { return divide_up(frames, kMaskBits); }
  CAIRN_SHARED bool rejects() const { return (traits & kRejects) != 0; }
  CAIRN_SHARED bool joins_channels() const { return method == StackMethod::robust && channels > 1; }
  CAIRN_SHARED std::int64_t plane(int channel, int word) const { return (channel * words() + word) * pitch; }

  template <class T>
  CAIRN_SHARED const T* frame(int channel, int index) const {
    return reinterpret_cast<const T*>(samples[channel * frames + index]);
  }

  CAIRN_SHARED bool is_inner(std::int64_t pixel) const {
    if (inner.width == width && inner.height == height) return pixel < pixels();
    return inner.contains({static_cast<int>(pixel % width), static_cast<int>(pixel / width), 1, 1});
  }
};

/// A result sample before its rounding: total ÷ divisor, from `count` samples.
struct Quotient {
  double total = 0;
  double divisor = 1;
  std::uint32_t count = 0;
};

/// The moments may have any of the samples as their origin.
CAIRN_SHARED Quotient standard_deviation(const Moments& moments, std::uint32_t count) {
  const double size = count;
  const double scaled = size * moments.squares - moments.sum * moments.sum;
  return {count > 1 ? sqrt((scaled < 0 ? 0 : scaled) / (size * (size - 1))) : 0, 1, count};
}

template <class Out>
CAIRN_SHARED Out result_sample(const Quotient& quotient, const Rescale& rescale, std::uint32_t& clipped) {
  const bool missing = quotient.count == 0;
  const Out sample =
      rounded_sample<Out>(missing ? 0 : quotient.total, missing ? 1 : quotient.divisor, rescale, clipped);
  if constexpr (std::is_floating_point_v<Out>) return missing ? missing_float() : sample;
  return sample;
}

CAIRN_SHARED int count_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  bits -= bits >> 1 & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
  return static_cast<int>(((bits + (bits >> 4)) & 0x0F0F0F0FU) * 0x01010101U >> 24);
#endif
}

CAIRN_SHARED std::uint32_t rejected_in_any_channel(const CombineTile& tile, int word, std::int64_t pixel) {
  std::uint32_t bits = 0;
  for (int channel = 0; channel < tile.channels; ++channel)
    bits |= tile.rejected[tile.plane(channel, word) + pixel];
  return bits;
}

/// One step of growing planes of bits by a disc, from its widest rows to its narrowest: what the steps before
/// gathered is widened by a pixel, and the rows from `near` to `far` above and below join it.
struct GrowStep {
  const std::uint32_t* source = nullptr;
  /// Null in the first step.
  const std::uint32_t* gathered = nullptr;
  std::uint32_t* target = nullptr;
  int planes = 0;
  int near = 0;
  int far = 0;
};

/// Takes `widened` bits for the channel's own, unless that would leave it no sample.
CAIRN_SHARED void settle_rejection(const CombineTile& tile, const std::uint32_t* widened, int channel,
                                   std::int64_t pixel) {
  const auto present = [&](int word) {
    if (tile.present != nullptr) return tile.present[tile.plane(channel, word) + pixel];
    return ~0U >> larger(0, (word + 1) * kMaskBits - tile.frames);
  };
  const auto wide = [&](int word) {
    return widened[tile.plane(tile.joins_channels() ? 0 : channel, word) + pixel];
  };
  std::uint32_t left = 0;
  for (int word = 0; word < tile.words(); ++word) left |= present(word) & ~wide(word);
  for (int word = 0; left != 0 && word < tile.words(); ++word)
    tile.rejected[tile.plane(channel, word) + pixel] = present(word) & wide(word);
}

/// Rounded up, so that one frame among many still shows.
CAIRN_SHARED std::uint16_t rejected_share(const CombineTile& tile, std::int64_t pixel) {
  std::int64_t count = 0;
  for (int word = 0; word < tile.words(); ++word)
    count += count_bits(rejected_in_any_channel(tile, word, pixel));
  return count == 0 ? 0 : static_cast<std::uint16_t>(divide_up<std::int64_t>(count * 65535, tile.frames));
}

}  // namespace cairn
