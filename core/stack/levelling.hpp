#pragma once

#include "core/stack/held_frames.hpp"

namespace cairn {

/// Held frames, ready to be combined. Both list the same frames, and may have none.
struct Levelled {
  Admission admission;
  Combination combination;
};

/// Admits the plan's frames, brings them to the reference's level and weighs them. Levels and noise come from
/// the findings, which gain those that they lack.
Levelled level(const Integration& work, HeldFrames& held, Findings& findings);

}  // namespace cairn
