#pragma once

#include "core/engine/live_stack.hpp"
#include "core/stack/held_frames.hpp"

namespace cairn {

/// How the combination treats the pixel at (x, y) of the frames. `combiner` does the judging, so that the
/// story cannot differ from the result.
PixelStory tell_story(const HeldFrames& held, Combination combination, Combiner& combiner, int x, int y);

}  // namespace cairn
