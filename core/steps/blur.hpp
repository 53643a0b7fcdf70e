#pragma once

#include "core/canvas/pass.hpp"

namespace cairn {

/// One side of a symmetric kernel, from the centre's neighbour outward.
using HalfKernel = std::vector<float>;

/// Out to three deviations.
HalfKernel gaussian_kernel(double deviation);

/// Blurs over `area`, or as much of it as the image has, with taps that lie `spacing` apart.
HeldPlane blurred(const PassWork& work, const Plane& source, const HalfKernel& kernel, int spacing,
                  const Rect& area);

}  // namespace cairn
