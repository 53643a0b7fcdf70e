#pragma once

#include "core/ops/develop_maths.hpp"
#include "core/ops/warp_plan.hpp"

// Meshes and stencils over parts of a frame, a row at a time.
namespace cairn::cpu {

/// Fills two float planes with the shifts across and down.
void spread_mesh(const MeshView& mesh, const Planes& shifts);

/// Throughout the area.
bool is_open(const StencilView& stencil, const Rect& area);
bool is_shut(const StencilView& stencil, const Rect& area);
/// Makes the samples missing where it is shut.
void apply_stencil(const StencilView& stencil, const Planes& target);

}  // namespace cairn::cpu
