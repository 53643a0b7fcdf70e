#pragma once

#include "gpu/kernels/judge.hpp"

namespace cairn::gpu {

/// Each method has a kernel of its own, so that the median is not held back by the registers of the others.
template <class Key, StackMethod kMethod>
struct SortKernel {
  using Call = SortCall;
  static constexpr int kFewFrames = 8;
  static constexpr bool kAddsUp = Keys<Key>::kWhole && kMethod != StackMethod::median;

  /// Judging needs the samples by index, which registers cannot give, so they go to shared memory.
  struct Sorted {
    static constexpr bool kWhole = Keys<Key>::kWhole;

    const std::uint32_t* column;
    int pixel;

    CAIRN_KERNEL std::uint32_t word(int index) const { return column[index * Call::kMaxThreads]; }
    CAIRN_KERNEL float single(int index) const { return Keys<Key>::single(word(index), pixel); }
    CAIRN_KERNEL double operator[](int index) const { return Keys<Key>::value(word(index), pixel); }
  };

  struct Sums {
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    std::uint64_t low_squares = 0;
    std::uint64_t high_squares = 0;
  };

  /// The dot product runs beside the integer unit, which the sort keeps busy.
  template <int kHalf>
  static CAIRN_KERNEL std::uint32_t add_half(std::uint32_t word, std::uint32_t sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
    return __dp2a_lo(word, 1U << 8 * kHalf, sum);
#else
    return sum + (word >> 16 * kHalf & 0xFFFFU);
#endif
  }

  template <int kSize>
  static CAIRN_KERNEL Sums add_up(const std::uint32_t* words, int frames) {
    constexpr std::uint32_t kTop = 0xFFFF;
    const std::uint32_t padding = (kSize - frames) * kTop;
    Sums sums{0, 0, 0 - std::uint64_t{padding} * kTop, 0 - std::uint64_t{padding} * kTop};
    CAIRN_UNROLL()
    for (int frame = 0; frame < kSize; ++frame) {
      sums.low = add_half<0>(words[frame], sums.low);
      sums.high = add_half<1>(words[frame], sums.high);
      if constexpr (kMethod != StackMethod::robust) {
        const std::uint32_t low = add_half<0>(words[frame], 0);
        const std::uint32_t high = add_half<1>(words[frame], 0);
        sums.low_squares += std::uint64_t{low} * low;
        sums.high_squares += std::uint64_t{high} * high;
      }
    }
    sums.low -= padding;
    sums.high -= padding;
    return sums;
  }

  template <int kSize, bool kBytes>
  static CAIRN_KERNEL void load(const Call& call, std::int64_t word, std::uint32_t* words) {
    CAIRN_UNROLL()
    for (int first = 0; first < kSize; first += kFewFrames) {
      // A whole group needs no test for each frame.
      if (first + kFewFrames <= call.tile.frames) {
        CAIRN_UNROLL()
        for (int k = first; k < first + kFewFrames; ++k)
          words[k] = Keys<Key>::load(call.frames[k], word, kBytes);
      } else {
        CAIRN_UNROLL()
        for (int k = first; k < first + kFewFrames; ++k)
          words[k] = k < call.tile.frames ? Keys<Key>::load(call.frames[k], word, kBytes) : kLastWord;
      }
    }
  }

  template <int kSize>
  static CAIRN_KERNEL Sums sort(const Call& call, std::int64_t word, std::uint32_t* column) {
    std::uint32_t words[kSize];
    if (Keys<Key>::kWhole && call.tile.type == SampleType::u8) {
      load<kSize, true>(call, word, words);
    } else {
      load<kSize, false>(call, word, words);
    }
    const Sums sums = kAddsUp ? add_up<kSize>(words, call.tile.frames) : Sums();
    sort_words<Key, kSize>(words);
    constexpr int kNeeded = kMethod == StackMethod::median && Keys<Key>::kWhole ? kSize / 2 + 1 : kSize;
    CAIRN_UNROLL()
    for (int frame = 0; frame < kNeeded; ++frame) column[frame * Call::kMaxThreads] = words[frame];
    return sums;
  }

  static CAIRN_KERNEL Sums sort_any(const Call& call, std::int64_t word, std::uint32_t* column) {
    return call.tile.frames <= kFewFrames ? sort<kFewFrames>(call, word, column)
                                          : sort<Call::kMaxFrames>(call, word, column);
  }

  struct Listed {
    std::uint32_t pixel;
    std::uint32_t sum;
    std::uint64_t squares;
  };

  /// Settles a pixel from which sigma clipping surely drops nothing. The test is in floats, with room for
  /// their rounding; a close call goes to the exact one.
  static CAIRN_KERNEL bool keeps_all(const Call& call, std::int64_t pixel, const Sorted& sorted,
                                     const Listed& own, Tally<std::uint32_t>& tally) {
    constexpr float kSure = 3.999F;
    const CombineTile& tile = call.tile;
    const int frames = tile.frames;
    const auto at = [&](int index) {
      return static_cast<int>(sorted.word(index) >> 16 * sorted.pixel & 0xFFFFU);
    };
    const int middles = at((frames - 1) >> 1) + at(frames >> 1);
    const auto variance = static_cast<float>(own.squares * frames - std::uint64_t{own.sum} * own.sum);
    const auto within = [&](int twice_distance, double threshold) {
      const auto scaled = static_cast<float>(twice_distance * frames);
      return scaled * scaled <= kSure * static_cast<float>(threshold * threshold) * variance;
    };
    if (!within(middles - 2 * at(0), tile.thresholds.low) ||
        !within(2 * at(frames - 1) - middles, tile.thresholds.high))
      return false;
    if (tile.lowest == nullptr) {
      store_result(tile, call.channel, pixel, {static_cast<double>(own.sum), static_cast<double>(frames), 1},
                   tally);
    } else {
      tile.lowest[call.channel * tile.pitch + pixel] = 0;
      tile.highest[call.channel * tile.pitch + pixel] = 0xFFFF;
    }
    return true;
  }

  /// Few pixels have an outlier, but most warps have such a pixel. Listing them leaves the slow work to one
  /// warp.
  template <class Block>
  static CAIRN_KERNEL void clip_listed(const Call& call, const Block& block) {
    auto* const words = reinterpret_cast<std::uint32_t*>(block.shared);
    std::uint32_t& length = words[Call::kSortedWords];
    Listed* const list = reinterpret_cast<Listed*>(&length) + 1;
    const std::int64_t first = std::int64_t{block.x} * block.threads * 2;
    block.each([&](int thread) {
      if (thread == 0) length = 0;
    });
    block.sync();
    block.each([&](int thread) {
      const auto pixel = static_cast<std::uint32_t>(2 * thread);
      if (first + pixel >= call.tile.pixels()) return;
      const Sums sums = sort_any(call, first / 2 + thread, words + thread);
      Tally<std::uint32_t> tally;
      const Listed low{pixel, sums.low, sums.low_squares};
      const Listed high{pixel + 1, sums.high, sums.high_squares};
      if (!keeps_all(call, first + pixel, {words + thread, 0}, low, tally)) list[block.next(length)] = low;
      if (!keeps_all(call, first + pixel + 1, {words + thread, 1}, high, tally))
        list[block.next(length)] = high;
      add_tally(block, *call.tally, tally);
    });
    block.sync();
    block.each([&](int thread) {
      Tally<std::uint32_t> tally;
      for (std::uint32_t index = thread; index < length; index += block.threads) {
        const Listed own = list[index];
        judge_pixel(call.tile, kMethod, call.channel, first + own.pixel,
                    Sorted{words + own.pixel / 2, static_cast<int>(own.pixel % 2)},
                    {0, static_cast<double>(own.sum), static_cast<double>(own.squares)}, tally);
      }
      add_tally(block, *call.tally, tally);
    });
  }

  template <class Block>
  static CAIRN_KERNEL void judge_each(const Call& call, const Block& block) {
    block.each([&](int thread) {
      const std::int64_t word = std::int64_t{block.x} * block.threads + thread;
      const std::int64_t first = word * Keys<Key>::kPixels;
      if (first >= call.tile.pixels()) return;
      std::uint32_t* const column = reinterpret_cast<std::uint32_t*>(block.shared) + thread;
      const Sums sums = sort_any(call, word, column);
      Tally<std::uint32_t> tally;
      CAIRN_UNROLL(1)
      for (int pixel = 0; pixel < Keys<Key>::kPixels; ++pixel) {
        const Moments moments{0, static_cast<double>(pixel == 0 ? sums.low : sums.high),
                              static_cast<double>(pixel == 0 ? sums.low_squares : sums.high_squares)};
        judge_pixel(call.tile, kMethod, call.channel, first + pixel, Sorted{column, pixel}, moments, tally);
      }
      add_tally(block, *call.tally, tally);
    });
  }

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    if constexpr (kMethod == StackMethod::sigma && Keys<Key>::kWhole) {
      clip_listed(call, block);
    } else {
      judge_each(call, block);
    }
  }
};

}  // namespace cairn::gpu
