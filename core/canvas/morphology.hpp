#pragma once

#include "core/canvas/pass.hpp"
#include "core/ops/footprint.hpp"
#include "core/ops/morph_op.hpp"

namespace cairn {

/// The nearest radius for a copy of the image that is `scale` times smaller.
int reduced_radius(MorphOp op, int radius, int scale);

/// Flat greyscale morphology in two dimensions, on each channel of an image of this shape.
Pass morphology_pass(const Shape& shape, MorphOp op, Footprint footprint, int radius);

/// The minimum over a square, for the work's area. Missing samples take no part.
HeldPlane local_minimum(const PassWork& work, const Plane& source, int radius);

}  // namespace cairn
