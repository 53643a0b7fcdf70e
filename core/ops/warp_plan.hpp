#pragma once

#include "core/image/image.hpp"
#include "core/ops/transform.hpp"
#include "core/ops/warp_maths.hpp"

namespace cairn {

/// The geometry of one warp, worked out on the host for either back end.
class WarpPlan {
 public:
  /// Throws Error if the transform cannot be undone, and std::logic_error if `result` does not suit `frame`.
  WarpPlan(const Shape& frame, const Transform& to_result, const Shape& result);

  /// All cells, as columns and rows of cells.
  Rect cells() const;
  WarpCell cell(int column, int row) const;
  /// The result's pixels in these cells.
  Rect pixels(const Rect& some_cells) const;
  /// Holds every tap of the cell's covered pixels, so it may reach a little beyond the frame. It is empty if
  /// the frame covers none.
  Rect taps(const WarpCell& one) const;

 private:
  Rect frame_;
  Rect result_;
  Transform to_frame_;
};

WarpSource warp_source(const Image& frame, int channel);

}  // namespace cairn
