#pragma once

#include <span>

#include "core/image/error.hpp"
#include "core/image/plane.hpp"
#include "core/ops/transform.hpp"

namespace cairn::align {

/// The largest rectangle of the reference's pixels that frames of its size cover under all of these
/// transforms. It is empty if they share nothing.
Rect common_area(std::span<const Transform> to_reference, int width, int height,
                 const std::stop_token& stop = {});

}  // namespace cairn::align
