#pragma once

#include <utility>

#include "core/ops/sorting_network.hpp"
#include "gpu/kernels/combine_calls.hpp"
#include "gpu/kernels/quick_verdict.hpp"
#include "gpu/kernels/vector.hpp"

// What the two sorting kernels share. `Key` is std::uint16_t for both integer types, or float.

namespace cairn::gpu {

/// Sorts after every sample. It stands for a missing float, and for a frame beyond the last.
inline constexpr std::uint32_t kLastWord = ~0U;

template <class Key>
struct Keys {
  static constexpr bool kWhole = std::is_integral_v<Key>;
  static constexpr int kPixels = kWhole ? 2 : 1;
  static constexpr std::uint32_t kSign = 0x80000000U;

  /// Floats become integers of the same order.
  static CAIRN_KERNEL std::uint32_t load(const std::byte* plane, std::int64_t word, bool bytes) {
    // A plane is under 4 GB, and a 32-bit offset spares each load the sum of two addresses.
    const std::byte* const address = plane + static_cast<std::uint32_t>(word * (kWhole && bytes ? 2 : 4));
    if (kWhole && bytes) {
      const std::uint32_t pair = *reinterpret_cast<const std::uint16_t*>(address);
      return (pair | pair << 8) & 0x00FF00FFU;
    }
    const std::uint32_t bits = *reinterpret_cast<const std::uint32_t*>(address);
    if constexpr (kWhole) return bits;
    return is_nan(same_bits<float>(bits)) ? kLastWord : (bits & kSign) != 0 ? ~bits : bits | kSign;
  }

  static CAIRN_KERNEL float single(std::uint32_t word, int pixel) {
    if constexpr (kWhole) return static_cast<float>(word >> 16 * pixel & 0xFFFFU);
    return same_bits<float>((word & kSign) != 0 ? word ^ kSign : ~word);
  }

  static CAIRN_KERNEL double value(std::uint32_t word, int pixel) {
    if constexpr (!kWhole) return single(word, pixel);
    // Placing it in a double's last bits is several times quicker than a conversion.
    constexpr std::uint64_t kTwoToThe52 = 0x4330000000000000U;
    return same_bits<double>(kTwoToThe52 | (word >> 16 * pixel & 0xFFFFU)) - same_bits<double>(kTwoToThe52);
  }

  static CAIRN_KERNEL void order(std::uint32_t& low, std::uint32_t& high) {
    const std::uint32_t first = low;
    low = kWhole ? Extremes<std::uint16_t, Extreme::min>::pick(first, high) : smaller(first, high);
    high = kWhole ? Extremes<std::uint16_t, Extreme::max>::pick(first, high) : larger(first, high);
  }
};

template <int kSize>
struct Network {
  int count = 0;
  int lows[6 * kSize] = {};
  int highs[6 * kSize] = {};

  constexpr Network() {
    sorting_network(kSize, [this](int low, int high) {
      lows[count] = low;
      highs[count++] = high;
    });
  }
};

template <int kSize>
inline constexpr Network<kSize> kNetwork{};

template <class Key, int kLow, int kHigh>
CAIRN_KERNEL void order_words(std::uint32_t* words) {
  Keys<Key>::order(words[kLow], words[kHigh]);
}

template <class Key, int kSize, std::size_t... kStep>
CAIRN_KERNEL void run_network(std::uint32_t* words, std::index_sequence<kStep...> /*steps*/) {
  (order_words<Key, kNetwork<kSize>.lows[kStep], kNetwork<kSize>.highs[kStep]>(words), ...);
}

/// Unrolled on the GPU, so that the words stay in registers.
template <class Key, int kSize>
CAIRN_KERNEL void sort_words(std::uint32_t* words) {
#ifdef __CUDA_ARCH__
  run_network<Key, kSize>(words, std::make_index_sequence<kNetwork<kSize>.count>());
#else
  sorting_network(kSize, [&](int low, int high) { Keys<Key>::order(words[low], words[high]); });
#endif
}

/// Rounds one sample of the result, and notes what deserves a warning.
template <class Out>
CAIRN_KERNEL Out finish_sample(const CombineTile& tile, std::int64_t pixel, const Quotient& quotient,
                               Tally<std::uint32_t>& tally) {
  std::uint32_t clipped = 0;
  const Out sample = result_sample<Out>(quotient, tile.rescale, clipped);
  const bool missing = quotient.count == 0;
  const bool partial = !tile.rejects() && quotient.count != static_cast<std::uint32_t>(tile.frames);
  if ((clipped != 0 || missing || partial) && tile.is_inner(pixel)) {
    tally.clipped += clipped;
    tally.missing += missing ? 1 : 0;
    tally.partial += partial && !missing ? 1 : 0;
    if (missing && tile.absent != nullptr) tile.absent[pixel] = 1;
  }
  return sample;
}

template <class Block>
CAIRN_KERNEL void add_tally(const Block& block, DeviceTally& all, const Tally<std::uint32_t>& own) {
  if (own.clipped != 0) block.add(all.clipped, own.clipped);
  if (own.missing != 0) block.add(all.missing, own.missing);
  if (own.partial != 0) block.add(all.partial, own.partial);
}

CAIRN_KERNEL void store_result(const CombineTile& tile, int channel, std::int64_t pixel,
                               const Quotient& quotient, Tally<std::uint32_t>& tally) {
  const std::int64_t index = channel * tile.pitch + pixel;
  if (tile.result_type == SampleType::u8) {
    reinterpret_cast<std::uint8_t*>(tile.result)[index] =
        finish_sample<std::uint8_t>(tile, pixel, quotient, tally);
  } else if (tile.result_type == SampleType::u16) {
    reinterpret_cast<std::uint16_t*>(tile.result)[index] =
        finish_sample<std::uint16_t>(tile, pixel, quotient, tally);
  } else {
    reinterpret_cast<float*>(tile.result)[index] = finish_sample<float>(tile, pixel, quotient, tally);
  }
}

/// Writes one pixel's bounds, unless that takes doubles.
template <class Sorted>
CAIRN_KERNEL bool judge_in_floats(const CombineTile& tile, StackMethod method, int channel,
                                  std::int64_t index, const Sorted& sorted, int count) {
  if (count == 0 || !is_finite(sorted.single(count - 1) - sorted.single(0))) return false;
  const auto low = static_cast<float>(tile.thresholds.low);
  const auto high = static_cast<float>(tile.thresholds.high);
  QuickVerdict verdict;
  if (method == StackMethod::robust)
    verdict = clip_robustly_in_floats(sorted, count, low, high, tile.floors[channel]);
  // Integers come with their moments, which leaves few doubles.
  if (method == StackMethod::sigma && !Sorted::kWhole && count <= kMostQuickSigmaSamples)
    verdict = clip_by_sigma_in_floats(sorted, count, low, high);
  if (!verdict.sure) return false;
  tile.lowest[index] = sorted.single(verdict.first);
  tile.highest[index] = sorted.single(verdict.end - 1);
  return true;
}

/// Writes one pixel's bounds, or its result. `moments` are those of integer samples; floats are added up
/// here.
template <class Sorted>
CAIRN_KERNEL void judge_pixel(const CombineTile& tile, StackMethod method, int channel, std::int64_t pixel,
                              const Sorted& sorted, const Moments& moments, Tally<std::uint32_t>& tally) {
  int count = tile.frames;
  if constexpr (!Sorted::kWhole) {
    while (count > 0 && sorted.word(count - 1) == kLastWord) --count;
  }
  const std::int64_t index = channel * tile.pitch + pixel;
  Quotient quotient{0, 2, static_cast<std::uint32_t>(count)};
  if (method == StackMethod::median) {
    if (count > 0) quotient.total = twice_median(sorted, 0, count);
  } else {
    if (tile.lowest != nullptr && judge_in_floats(tile, method, channel, index, sorted, count)) return;
    Window<Sorted> window{sorted, 0, count, moments};
    if (!keep_finite(window)) {
      tile.lowest[index] = neutral<float>(Extreme::max);
      tile.highest[index] = neutral<float>(Extreme::min);
      return;
    }
    if (!Sorted::kWhole && method != StackMethod::robust)
      window.add_up(sorted[(window.first + window.end) / 2]);
    const Verdict verdict = judge(method, window, tile.thresholds, tile.floors + channel);
    if (!Sorted::kWhole || tile.lowest != nullptr) {
      tile.lowest[index] = static_cast<float>(sorted[verdict.first]);
      tile.highest[index] = static_cast<float>(sorted[verdict.end - 1]);
      return;
    }
    quotient.total = verdict.total;
    quotient.divisor = verdict.end - verdict.first;
  }
  store_result(tile, channel, pixel, quotient, tally);
}

}  // namespace cairn::gpu
