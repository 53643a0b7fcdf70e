#pragma once

#include "core/ops/develop_maths.hpp"
#include "core/ops/transform.hpp"

// Interpolating between samples smooths their noise, and at whole steps it does not. Where a frame is
// slightly turned, that leaves bands, which a maximum or minimum would show.

namespace cairn::cpu {

/// Fills `target` with noise as smooth everywhere as it is halfway between samples. `warped` has no padding,
/// and reaches kEveningReach beyond it, as far as the frame does.
void even_out_noise(const Planes& warped, const Transform& to_frame, const Rect& frame, const Planes& target);

}  // namespace cairn::cpu
