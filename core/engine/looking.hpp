#pragma once

#include "core/engine/retained.hpp"
#include "core/scene/scene.hpp"

namespace cairn {

/// As the other look_at_frames(), but on the context's device, and what it decodes, calibrates and measures
/// is retained for the stack that follows. It may throw DeviceError.
void look_at_frames(Recipe& recipe, const JobContext& context, Retained& retained,
                    const std::function<void(SceneReading)>& decide);

}  // namespace cairn
