#pragma once

#include <vector>

#include "core/ops/combine_tile.hpp"
#include "core/platform/memory.hpp"

namespace cairn::cpu {

/// Pixels are sorted in groups that fill this many bytes of each frame.
inline constexpr int kSortRowBytes = 128;

/// The exchanges that sort a number of frames, as byte offsets of their rows.
struct SortPlan {
  struct Exchange {
    std::uint32_t low = 0;
    std::uint32_t high = 0;
  };

  explicit SortPlan(int frames);

  /// Empty for so many frames that sorting each pixel by itself is better.
  std::vector<Exchange> exchanges;
};

/// Writes one channel's bounds or, for the median, its result. `rows` has room for a group of every frame.
Tally<std::uint32_t> judge_channel(const CombineTile& tile, int channel, const SortPlan& plan,
                                   std::byte* rows);

}  // namespace cairn::cpu
