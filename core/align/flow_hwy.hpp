#pragma once

#include <array>

#include "core/align/flow.hpp"

// The flow's loops over pixels, with the same bits on every instruction set.

namespace cairn::align {

inline Shift mixed(const Shift& one, const Shift& other, float share) {
  return {one.x + share * (other.x - one.x), one.y + share * (other.y - one.y)};
}

/// Room for a band of the samples that follow_flow() gives.
Raster band_for(const Raster& frame, const Lattice& lattice);

/// Fills `band` with the frame's samples where the flow leads, for the pixel rows from that row of nodes down
/// to the next. It is bilinear, and the outermost pixels go on beyond the frame.
void follow_flow(const Raster& frame, const Flow& flow, int row, Raster& band);

/// One row of a reference, and of its slopes.
struct ReferenceRow {
  const float* values;
  const float* slope_x;
  const float* slope_y;
};

/// Adds four terms to each column: the samples' difference from the reference, its product with either slope,
/// and its square.
void add_differences(const float* samples, ReferenceRow reference,
                     std::array<std::vector<float>, 4>& columns);

}  // namespace cairn::align
