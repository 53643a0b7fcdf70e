#pragma once

#include "gpu/kernels/judge.hpp"

namespace cairn::gpu {

/// Each method has a kernel of its own, so that the median is not held back by the registers of the others.
template <class Key, Method kMethod>
struct SortKernel {
  using Call = SortCall;
  static constexpr int kFewFrames = 8;
  static constexpr bool kAddsUp = Keys<Key>::kWhole && kMethod != Method::median;

  /// Judging needs the samples by index, which registers cannot give, so they go to shared memory.
  struct Sorted {
    static constexpr bool kWhole = Keys<Key>::kWhole;

    const std::uint32_t* column;
    int pixel;

    CAIRN_KERNEL std::uint32_t word(int index) const { return column[index * Call::kMaxThreads]; }
    CAIRN_KERNEL double operator[](int index) const { return Keys<Key>::value(word(index), pixel); }
  };

  struct Sums {
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    std::uint64_t low_squares = 0;
    std::uint64_t high_squares = 0;
  };

  template <int kSize>
  static CAIRN_KERNEL Sums add_up(const std::uint32_t* words, int frames) {
    constexpr std::uint32_t kTop = 0xFFFF;
    const std::uint32_t padding = (kSize - frames) * kTop;
    Sums sums{0, 0, 0 - std::uint64_t{padding} * kTop, 0 - std::uint64_t{padding} * kTop};
    CAIRN_UNROLL()
    for (int frame = 0; frame < kSize; ++frame) {
      const std::uint32_t low = words[frame] & kTop;
      const std::uint32_t high = words[frame] >> 16;
      sums.low += low;
      sums.high += high;
      if constexpr (kMethod != Method::robust) {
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
    for (int frame = 0; frame < kSize; ++frame)
      words[frame] = frame < call.tile.frames ? Keys<Key>::load(call.frames[frame], word, kBytes) : kLastWord;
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
    constexpr int kNeeded = kMethod == Method::median && Keys<Key>::kWhole ? kSize / 2 + 1 : kSize;
    CAIRN_UNROLL()
    for (int frame = 0; frame < kNeeded; ++frame) column[frame * Call::kMaxThreads] = words[frame];
    return sums;
  }

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    block.each([&](int thread) {
      const std::int64_t word = std::int64_t{block.x} * block.threads + thread;
      const std::int64_t first = word * Keys<Key>::kPixels;
      if (first >= call.tile.pixels()) return;
      std::uint32_t* const column = reinterpret_cast<std::uint32_t*>(block.shared) + thread;
      const Sums sums = call.tile.frames <= kFewFrames ? sort<kFewFrames>(call, word, column)
                                                       : sort<Call::kMaxFrames>(call, word, column);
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
};

}  // namespace cairn::gpu
