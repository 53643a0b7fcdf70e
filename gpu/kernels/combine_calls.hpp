#pragma once

#include <variant>

#include "core/ops/combine_tile.hpp"

// The arguments of the kernels that take a tile through a stack method. Every plane has room for whole
// vectors.

namespace cairn::gpu {

using DeviceTally = Tally<unsigned long long>;

/// Samples are sorted as 32-bit words: one float, or two integer pixels.
CAIRN_SHARED constexpr int pixels_in_word(SampleType type) {
  return type == SampleType::f32 ? 1 : 2;
}

/// A thread sorts one word of every frame in its registers, and judges its pixels. A tile without room for
/// bounds gets its result at once.
struct SortCall {
  static constexpr int kMaxThreads = 128;
  static constexpr int kMaxFrames = 32;
  /// The sorted words, then room for sigma's list of the pixels that need a closer look, with their sums.
  static constexpr int kSortedWords = kMaxFrames * kMaxThreads;
  static constexpr int kListBytes = 16 * (2 * kMaxThreads + 1);

  CombineTile tile;
  DeviceTally* tally = nullptr;
  int channel = 0;
  /// The channel's part of tile.samples, where it costs no load.
  const std::byte* frames[kMaxFrames] = {};
};

/// The same for any number of frames: a block sorts `columns` words together. Its y is the channel.
struct MergeCall {
  static constexpr int kMaxThreads = 128;
  /// The rows in a run, which a thread orders in its registers.
  static constexpr int kRows = 32;

  CombineTile tile;
  DeviceTally* tally = nullptr;
  /// A power of two.
  int columns = 0;
  /// Null, or room for each block's rows where shared memory is too small.
  std::uint32_t* scratch = nullptr;

  /// Whole runs, and a spare row after each, which spreads the threads over the banks.
  static CAIRN_SHARED constexpr int padded(int rows) { return divide_up(rows, int{kRows}) * (kRows + 1); }
  CAIRN_SHARED std::int64_t block_words() const { return std::int64_t{padded(tile.frames)} * columns; }
  CAIRN_SHARED std::int64_t blocks() const {
    return divide_up<std::int64_t>(tile.pixels(), columns * pixels_in_word(tile.type));
  }
};

/// The pixels that a thread takes through the frames in order.
CAIRN_SHARED constexpr int pixels_in_fold(SampleType type) {
  return type == SampleType::f32 ? 4 : 8;
}

/// A block's y is a channel and a word of bits.
struct MarkCall {
  static constexpr int kMaxThreads = 256;
  CombineTile tile;
};

/// A thread does one pixel of the tile's bits.
struct BitsCall {
  static constexpr int kMaxThreads = 256;
  enum class Stage : std::uint8_t { join, grow, settle };

  CombineTile tile;
  Stage stage = Stage::join;
  /// What `join` writes and `settle` reads; without it, `settle` only gives the shares.
  std::uint32_t* widened = nullptr;
  GrowStep grow;
};

/// A thread counts the bits of kPixels pixels. A block's y is a channel and a word of bits.
struct CountCall {
  static constexpr int kMaxThreads = 128;
  static constexpr int kPixels = 32;
  /// One more than the bits, so that threads keep to different banks.
  static constexpr int kRowWords = kMaskBits + 1;

  CombineTile tile;
  /// One for each frame.
  unsigned long long* counts = nullptr;
};

/// A block's y is the channel.
struct FoldCall {
  static constexpr int kMaxThreads = 256;
  CombineTile tile;
  DeviceTally* tally = nullptr;
};

struct TileCall {
  static constexpr int kMaxThreads = 256;
  std::variant<SortCall, MergeCall, MarkCall, BitsCall, CountCall, FoldCall> stage;
};

}  // namespace cairn::gpu
