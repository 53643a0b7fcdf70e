#pragma once

#include "gpu/kernels/judge.hpp"

namespace cairn::gpu {

/// A bitonic sort whose every exchange moves the larger word to the later row, so rows beyond the last frame
/// need no room. A thread takes 16 rows through four steps at a time.
template <class Key>
struct MergeKernel {
  using Call = MergeCall;
  static constexpr int kRows = Call::kRows;

  struct Sorted {
    static constexpr bool kWhole = Keys<Key>::kWhole;

    const std::uint32_t* column;
    int columns;
    int pixel;

    CAIRN_KERNEL std::uint32_t word(int index) const { return column[Call::padded(index) * columns]; }
    CAIRN_KERNEL double operator[](int index) const { return Keys<Key>::value(word(index), pixel); }
  };

  /// The rows of a group lie `stride` apart. The first round of a merge compares each row with its mirror
  /// image.
  struct Round {
    int stride;
    int steps;
    bool mirrored;
  };

  static CAIRN_KERNEL void load_runs(const Call& call, int channel, std::int64_t word, int run,
                                     std::uint32_t* column) {
    const CombineTile& tile = call.tile;
    const int first = run * kRows;
    const bool inside = word * Keys<Key>::kPixels < tile.pixels();
    std::uint32_t words[kRows];
    CAIRN_UNROLL()
    for (int k = 0; k < kRows; ++k) {
      words[k] =
          inside && first + k < tile.frames
              ? Keys<Key>::load(tile.frame<std::byte>(channel, first + k), word, tile.type == SampleType::u8)
              : kLastWord;
    }
    sort_words<Key, kRows>(words);
    CAIRN_UNROLL()
    for (int k = 0; k < kRows; ++k) {
      if (first + k < tile.frames) column[(Call::padded(first) + k) * call.columns] = words[k];
    }
  }

  template <int kGap>
  static CAIRN_KERNEL void step(std::uint32_t* words) {
    CAIRN_UNROLL()
    for (int k = 0; k < kRows; ++k) {
      if ((k & kGap) == 0) Keys<Key>::order(words[k], words[k | kGap]);
    }
  }

  static CAIRN_KERNEL void merge_group(const Call& call, const Round& round, int group,
                                       std::uint32_t* column) {
    const int frames = call.tile.frames;
    const int offset = group & (round.stride - 1);
    const int first = (group - offset) * kRows + offset;
    if (first >= frames) return;
    const int later = round.mirrored ? first + round.stride - 1 - 2 * offset : first;
    const auto row = [&](int k) { return (k < kRows / 2 ? first : later) + k * round.stride; };
    std::uint32_t words[kRows];
    CAIRN_UNROLL()
    for (int k = 0; k < kRows; ++k)
      words[k] = row(k) < frames ? column[Call::padded(row(k)) * call.columns] : kLastWord;
    if (round.mirrored) {
      CAIRN_UNROLL()
      for (int k = 0; k < kRows / 2; ++k) Keys<Key>::order(words[k], words[kRows - 1 - k]);
    } else if (round.steps > 3) {
      step<8>(words);
    }
    if (round.steps > 2) step<4>(words);
    if (round.steps > 1) step<2>(words);
    step<1>(words);
    CAIRN_UNROLL()
    for (int k = 0; k < kRows; ++k) {
      if (row(k) < frames) column[Call::padded(row(k)) * call.columns] = words[k];
    }
  }

  static CAIRN_KERNEL Moments add_up(const Sorted& sorted, int frames) {
    std::uint64_t sum = 0;
    std::uint64_t squares = 0;
    CAIRN_UNROLL(8)
    for (int frame = 0; frame < frames; ++frame) {
      const std::uint32_t sample = sorted.word(frame) >> 16 * sorted.pixel & 0xFFFFU;
      sum += sample;
      squares += std::uint64_t{sample} * sample;
    }
    return {0, static_cast<double>(sum), static_cast<double>(squares)};
  }

  template <class Block>
  static CAIRN_KERNEL void sort(const Call& call, const Block& block, std::uint32_t* rows) {
    const int frames = call.tile.frames;
    const int shift = count_bits(call.columns - 1);
    const auto each_group = [&](int groups, const auto& work) {
      block.each([&](int thread) {
        for (int item = thread; item < groups << shift; item += block.threads)
          work(item >> shift, item & (call.columns - 1));
      });
      block.sync();
    };
    each_group(divide_up(frames, kRows), [&](int run, int column) {
      load_runs(call, block.y, std::int64_t{block.x} * call.columns + column, run, rows + column);
    });
    for (int size = 2 * kRows; size < 2 * frames; size *= 2) {
      for (int span = size; span > 1; span = larger(1, span / kRows)) {
        const Round round{larger(1, span / kRows), count_bits(smaller(span, int{kRows}) - 1), span == size};
        each_group(divide_up(frames, round.stride * kRows) * round.stride,
                   [&](int group, int column) { merge_group(call, round, group, rows + column); });
      }
    }
  }

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    const CombineTile& tile = call.tile;
    auto* rows = reinterpret_cast<std::uint32_t*>(block.shared);
    // Two calls, so that the compiler knows in each which memory it addresses.
    if (call.scratch == nullptr) {
      sort(call, block, rows);
    } else {
      rows = call.scratch + (block.y * call.blocks() + block.x) * call.block_words();
      sort(call, block, rows);
    }
    block.each([&](int thread) {
      const int pixels = call.columns * Keys<Key>::kPixels;
      Tally<std::uint32_t> tally;
      for (int index = thread; index < pixels; index += block.threads) {
        const std::int64_t pixel = std::int64_t{block.x} * pixels + index;
        if (pixel >= tile.pixels()) break;
        const Sorted sorted{rows + index / Keys<Key>::kPixels, call.columns, index % Keys<Key>::kPixels};
        const bool adds_up = Keys<Key>::kWhole && tile.method != Method::median;
        judge_pixel(tile, tile.method, block.y, pixel, sorted,
                    adds_up ? add_up(sorted, tile.frames) : Moments(), tally);
      }
      add_tally(block, *call.tally, tally);
    });
  }
};

}  // namespace cairn::gpu
