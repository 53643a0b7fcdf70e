#pragma once

#include "core/stack/held_frames.hpp"

// Which frames are unfit to set a level or to be weighed.

namespace cairn {

/// For each of these slots, why it has nothing to add, as a phrase; empty if it has. Frames are judged
/// against each other, so a batch of darks or of constant frames keeps them all.
std::vector<std::string> find_blank_frames(HeldFrames& held, std::span<const int> slots,
                                           const Workers& workers);

/// Of these slots, the one whose level is in the middle.
int most_typical_frame(HeldFrames& held, std::span<const int> slots, const Workers& workers);

/// Whether dawn or a lamp has lit the frame's sky far beyond the others', which a longer exposure does not
/// explain.
bool is_lit_up(HeldFrames& held, int slot, std::span<const int> slots, const Workers& workers);

inline constexpr const char* kShowsNothing = "it shows none of the light that the other frames show";

}  // namespace cairn
