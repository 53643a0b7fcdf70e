#pragma once

#include "core/stack/held_frames.hpp"

namespace cairn {

/// Warns if a stack whose recipe has a scene is worse than its best frame. That frame is decoded once more
/// only if it is not held, and never for a live stack.
void check_result(const Recipe& recipe, const Findings& findings, const Integration& work,
                  const HeldFrames& held, const Integrated& result, bool live);

}  // namespace cairn
