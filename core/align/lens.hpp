#pragma once

#include "core/align/align.hpp"
#include "core/ops/lattice.hpp"

namespace cairn::align {

/// What a lens's distortion adds to a match by stars or features, if the frames clearly show any. The model
/// is Brown's radial one about a centre near the middle, on either side of a homography.
Shared<Mesh> find_lens_mesh(const Sketch& reference, const Sketch& frame, const Transform& to_reference,
                            Alignment method);

/// Rounds it to the mesh's steps.
MeshNode as_node(double x, double y);

}  // namespace cairn::align
