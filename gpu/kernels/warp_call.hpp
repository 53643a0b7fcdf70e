#pragma once

#include "core/ops/warp_maths.hpp"

namespace cairn::gpu {

/// A block does one cell of one channel.
struct WarpCall {
  static constexpr int kMaxThreads = 256;
  WarpSource source;
  /// Float. It starts at the first cell's corner.
  Plane target;
  /// Row by row.
  const WarpCell* cells = nullptr;
  int cells_across = 0;
};

}  // namespace cairn::gpu
