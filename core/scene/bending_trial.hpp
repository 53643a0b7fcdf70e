#pragma once

#include "core/scene/overlay.hpp"

namespace cairn::scene {

/// A trial on the first and the last frame: whether a field of shifts takes away half of what still differs
/// in a twenty-fifth of the picture.
bool bending_helps(const Sample& sample, const Overlay& laid);

}  // namespace cairn::scene
