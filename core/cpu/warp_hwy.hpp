#pragma once

#include "core/ops/develop_maths.hpp"
#include "core/ops/warp_maths.hpp"

namespace cairn::cpu {

struct CellWarp {
  WarpCell cell;
  /// The float samples of WarpPlan::taps(), with room for a vector after them.
  Planes taps;
  Rect frame;
  SampleSpan possible;
  /// As in Preparation.
  bool nearest;
  /// None, or the mesh's shifts over the target.
  Planes bends = {};
};

/// Fills float planes that lie within the cell.
void warp_cell(const CellWarp& warp, const Planes& target);

}  // namespace cairn::cpu
