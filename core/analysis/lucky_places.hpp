#pragma once

#include "core/analysis/laid_luminance.hpp"

// Lucky imaging, place by place: for frames that moving air has bent and blurred.
namespace cairn {

/// Gives each frame's findings a mesh and merits. The meshes lead to the frames' mean geometry, in which the
/// air's errors have cancelled.
void follow_the_air(const Survey& survey, const FlowGround& ground, std::span<const Frame> frames);

/// Gives each frame the stencil of the places where it is among the best `percent`. The best frame of all
/// takes part everywhere, so that no place is bare.
void choose_for_each_place(std::span<Frame> frames, const Survey& survey, double percent);

}  // namespace cairn
