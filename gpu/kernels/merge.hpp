#pragma once

#include "gpu/kernels/judge.hpp"

namespace cairn::gpu {

/// A bitonic sort of runs of 32 rows. Every exchange moves the larger word to the later row, so runs beyond
/// the last frame need no room. A thread takes up to 32 words through five steps at a time: one from each of
/// several runs, or a whole run.
template <class Key>
struct MergeKernel {
  using Call = MergeCall;
  static constexpr int kRows = Call::kRows;

  struct Sorted {
    static constexpr bool kWhole = Keys<Key>::kWhole;

    const std::uint32_t* column;
    int columns;
    int pixel;

    CAIRN_KERNEL std::uint32_t word(int index) const { return column[(index + (index >> 5)) * columns]; }
    CAIRN_KERNEL float single(int index) const { return Keys<Key>::single(word(index), pixel); }
    CAIRN_KERNEL double operator[](int index) const { return Keys<Key>::value(word(index), pixel); }
  };

  /// A block's rows, and the threads that share them.
  template <class Block>
  struct Rows {
    const Block& block;
    std::uint32_t* words;
    int columns;
    int runs;

    CAIRN_KERNEL int run_words() const { return (kRows + 1) * columns; }

    /// Calls work(item, column) for each of them, and waits for all.
    template <class Work>
    CAIRN_KERNEL void each(int items, const Work& work) const {
      const int shift = count_bits(columns - 1);
      block.each([&](int thread) {
        for (int index = thread; index < items << shift; index += block.threads)
          work(index >> shift, index & (columns - 1));
      });
      block.sync();
    }
  };

  /// Orders words kGap apart, then half as far, and so on.
  template <int kSize, int kGap>
  static CAIRN_KERNEL void merge_words(std::uint32_t* words) {
    CAIRN_UNROLL()
    for (int k = 0; kGap > 0 && k < kSize; ++k) {
      if ((k & kGap) == 0) Keys<Key>::order(words[k], words[k | kGap]);
    }
    if constexpr (kGap > 1) merge_words<kSize, kGap / 2>(words);
  }

  template <bool kBytes>
  static CAIRN_KERNEL void load_run(const std::byte* const* frames, int count, std::int64_t word,
                                    std::uint32_t* words) {
    CAIRN_UNROLL()
    for (int k = 0; k < kRows; ++k)
      words[k] = k < count ? Keys<Key>::load(frames[k], word, kBytes) : kLastWord;
  }

  template <class Block>
  static CAIRN_KERNEL void sort_runs(const CombineTile& tile, const Rows<Block>& rows) {
    rows.each(rows.runs, [&](int run, int column) {
      const std::int64_t word = std::int64_t{rows.block.x} * rows.columns + column;
      const int count = word * Keys<Key>::kPixels < tile.pixels() ? tile.frames - run * kRows : 0;
      const std::byte* const* frames = tile.samples + rows.block.y * tile.frames + run * kRows;
      std::uint32_t words[kRows];
      if (Keys<Key>::kWhole && tile.type == SampleType::u8) {
        load_run<true>(frames, count, word, words);
      } else {
        load_run<false>(frames, count, word, words);
      }
      sort_words<Key, kRows>(words);
      std::uint32_t* const first = rows.words + run * rows.run_words() + column;
      CAIRN_UNROLL()
      for (int k = 0; k < kRows; ++k) first[k * rows.columns] = words[k];
    });
  }

  template <class Block>
  static CAIRN_KERNEL void merge_within_runs(const Rows<Block>& rows) {
    rows.each(rows.runs, [&](int run, int column) {
      std::uint32_t* const first = rows.words + run * rows.run_words() + column;
      std::uint32_t words[kRows];
      CAIRN_UNROLL()
      for (int k = 0; k < kRows; ++k) words[k] = first[k * rows.columns];
      merge_words<kRows, kRows / 2>(words);
      CAIRN_UNROLL()
      for (int k = 0; k < kRows; ++k) first[k * rows.columns] = words[k];
    });
  }

  /// A thread takes one row from each of kSize runs that lie `stride` runs apart. The first round of a merge
  /// is mirrored: it reads the later half backwards.
  template <int kSize, class Block>
  static CAIRN_KERNEL void merge_across_runs(const Rows<Block>& rows, int stride, bool mirrored) {
    constexpr int kHalf = kSize / 2;
    const int step = stride * rows.run_words();
    // A last span whose later half is empty is in order already, if this round would begin its merge.
    const int spans = divide_up(rows.runs - (mirrored ? kHalf * stride : 0), kSize * stride);
    rows.each(spans * stride * kRows, [&](int item, int column) {
      const int row = item & (kRows - 1);
      const int offset = item / kRows & (stride - 1);
      const int early_run = (item / kRows - offset) * kSize + offset;
      const int late_run = early_run + kHalf * stride + (mirrored ? stride - 1 - 2 * offset : 0);
      std::uint32_t* const early = rows.words + (early_run * (kRows + 1) + row) * rows.columns + column;
      std::uint32_t* const late =
          rows.words + (late_run * (kRows + 1) + (mirrored ? kRows - 1 - row : row)) * rows.columns + column;
      std::uint32_t words[kSize];
      CAIRN_UNROLL()
      for (int k = 0; k < kHalf; ++k) {
        words[k] = early_run + k * stride < rows.runs ? early[k * step] : kLastWord;
        words[kHalf + k] = late_run + k * stride < rows.runs ? late[k * step] : kLastWord;
      }
      if (mirrored) {
        CAIRN_UNROLL()
        for (int k = 0; k < kHalf; ++k) Keys<Key>::order(words[k], words[kSize - 1 - k]);
      } else {
        CAIRN_UNROLL()
        for (int k = 0; k < kHalf; ++k) Keys<Key>::order(words[k], words[kHalf + k]);
      }
      merge_words<kSize, kHalf / 2>(words);
      CAIRN_UNROLL()
      for (int k = 0; k < kHalf; ++k) {
        if (early_run + k * stride < rows.runs) early[k * step] = words[k];
        if (late_run + k * stride < rows.runs) late[k * step] = words[kHalf + k];
      }
    });
  }

  template <class Block>
  static CAIRN_KERNEL void sort(const CombineTile& tile, const Rows<Block>& rows) {
    sort_runs(tile, rows);
    for (int size = 2; size < 2 * rows.runs; size *= 2) {
      for (int span = size; span > 1; span /= kRows) {
        if (span >= kRows) merge_across_runs<kRows>(rows, span / kRows, span == size);
        if (span == 16) merge_across_runs<16>(rows, 1, span == size);
        if (span == 8) merge_across_runs<8>(rows, 1, span == size);
        if (span == 4) merge_across_runs<4>(rows, 1, span == size);
        if (span == 2) merge_across_runs<2>(rows, 1, span == size);
      }
      merge_within_runs(rows);
    }
  }

  static CAIRN_KERNEL Moments add_up(const Sorted& sorted, int frames) {
    std::uint64_t sum = 0;
    std::uint64_t squares = 0;
    for (int first = 0; first < frames; first += kRows) {
      const std::uint32_t* run = sorted.column + (first + first / kRows) * sorted.columns;
      std::uint32_t run_sum = 0;
      CAIRN_UNROLL(8)
      for (int k = 0; k < smaller(int{kRows}, frames - first); ++k) {
        const std::uint32_t sample = run[k * sorted.columns] >> 16 * sorted.pixel & 0xFFFFU;
        run_sum += sample;
        squares += std::uint64_t{sample} * sample;
      }
      sum += run_sum;
    }
    return {0, static_cast<double>(sum), static_cast<double>(squares)};
  }

  template <class Block>
  static CAIRN_KERNEL void sort_and_judge(const Call& call, const Block& block, std::uint32_t* words) {
    const CombineTile& tile = call.tile;
    sort(tile, Rows<Block>{block, words, call.columns, divide_up(tile.frames, int{kRows})});
    block.each([&](int thread) {
      const int pixels = call.columns * Keys<Key>::kPixels;
      Tally<std::uint32_t> tally;
      for (int index = thread; index < pixels; index += block.threads) {
        const std::int64_t pixel = std::int64_t{block.x} * pixels + index;
        if (pixel >= tile.pixels()) break;
        const Sorted sorted{words + index / Keys<Key>::kPixels, call.columns, index % Keys<Key>::kPixels};
        const bool adds_up = Keys<Key>::kWhole && tile.method != StackMethod::median;
        judge_pixel(tile, tile.method, block.y, pixel, sorted,
                    adds_up ? add_up(sorted, tile.frames) : Moments(), tally);
      }
      add_tally(block, *call.tally, tally);
    });
  }

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    // Two calls, so that the compiler knows in each which memory it addresses.
    if (call.scratch == nullptr)
      return sort_and_judge(call, block, reinterpret_cast<std::uint32_t*>(block.shared));
    sort_and_judge(call, block, call.scratch + (block.y * call.blocks() + block.x) * call.block_words());
  }
};

}  // namespace cairn::gpu
