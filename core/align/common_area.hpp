#pragma once

#include <span>
#include <vector>

#include "core/image/error.hpp"
#include "core/image/plane.hpp"
#include "core/ops/transform.hpp"

namespace cairn::align {

/// The pixels where across × x + down × y + rest is not negative.
struct HalfPlane {
  double across = 0;
  double down = 0;
  double rest = 0;
};

/// Those that a frame of this size lies between, once it is moved.
std::array<HalfPlane, 4> edges_of(const Transform& to_reference, int width, int height);

/// Of an image of this size, within all the limits. It may be empty.
Rect largest_rectangle(std::span<const HalfPlane> limits, int width, int height,
                       const std::stop_token& stop = {});

/// The largest rectangle of the reference's pixels that frames of its size cover under all of these
/// transforms. It is empty if they share nothing.
Rect common_area(std::span<const Transform> to_reference, int width, int height,
                 const std::stop_token& stop = {});

/// The same, but without the frames that lie furthest out, up to half of them, if they would cost a quarter
/// of the picture. It is the whole picture if less than a third would remain even so.
Rect well_covered_area(std::vector<Transform> to_reference, int width, int height,
                       const std::stop_token& stop = {});

}  // namespace cairn::align
