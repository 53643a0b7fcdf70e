#pragma once

#include "core/image/shape.hpp"
#include "core/ops/transform.hpp"
#include "core/ops/warp_maths.hpp"

namespace cairn {

/// The geometry of one warp, worked out on the host for either back end.
class WarpPlan {
 public:
  /// Throws Error if the transform cannot be undone.
  WarpPlan(const Shape& frame, const Transform& to_result, Bending bending = {});

  const Transform& to_frame() const { return to_frame_; }
  const Bending& bending() const { return bending_; }
  WarpPlan with_all_usable() const {
    WarpPlan all = *this;
    all.bending_.usable = {};
    return all;
  }
  /// Where a place of the result lies, with the mesh as at the nearest pixel.
  Point in_frame(const Point& place) const;
  /// The columns and rows of the cells that these pixels of the result lie in.
  static Rect cells_under(const Rect& area);
  static Rect pixels_of(int column, int row) {
    return {column * kCellWidth, row * kCellHeight, kCellWidth, kCellHeight};
  }
  WarpCell cell(int column, int row) const;
  /// Holds every tap of the covered pixels in `part`, which lies in that one cell, so it may reach a little
  /// beyond the frame. It is empty if the frame covers none.
  Rect taps(const WarpCell& one, const Rect& part) const;
  /// The same for any pixels.
  Rect taps(const Rect& area) const;

 private:
  Rect frame_;
  Transform to_frame_;
  Bending bending_;
};

/// The smallest rectangle that holds both.
Rect joined(const Rect& one, const Rect& other);

/// Cut across its longer side, at an edge of a warp's cells if it spans one. It has two pixels at least.
std::array<Rect, 2> halves_of(const Rect& area);

}  // namespace cairn
