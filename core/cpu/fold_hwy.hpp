#pragma once

#include <span>

#include "core/ops/combine_tile.hpp"

// The stages of a combination that take frames in their order. See core/ops/combine_tile.hpp.

namespace cairn::cpu {

void mark_channel(const CombineTile& tile, int channel);
void grow_marks(const CombineTile& tile, const GrowStep& step);

/// Writes the channel's result within the tile's inner part.
Tally<std::uint32_t> fold_channel(const CombineTile& tile, int channel);

/// Adds each frame's rejected samples within the inner part.
void count_marks(const CombineTile& tile, std::span<std::int64_t> counts);

}  // namespace cairn::cpu
