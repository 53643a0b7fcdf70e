#pragma once

#include "core/stack/held_frames.hpp"

namespace cairn {

/// Held frames, ready to be combined. Both list the same frames, and may have none.
struct Levelled {
  Admission admission;
  Combination combination;
  /// As in Integrated.
  std::map<std::size_t, std::string> left_out = {};
};

/// Whether the method would show the pattern that warping left in the frame's noise. Only held frames can be
/// rid of it.
bool needs_even_noise(StackMethod method, const Frame& frame);

/// Admits the plan's frames, brings them to the reference's level and weighs them, without the blank ones.
/// Levels and noise come from the findings, which gain those that they lack.
Levelled level(const Integration& work, HeldFrames& held, Findings& findings);

}  // namespace cairn
