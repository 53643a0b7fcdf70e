#pragma once

#include "core/image/image.hpp"

namespace cairn::scene {

/// Whether darker ground lies under an edge that runs along most of an 8-bit picture. Unlike the test for a
/// nightscape, it needs no stars that move.
bool has_horizon(const Image& picture);

}  // namespace cairn::scene
