#pragma once

#include <stop_token>

#include "core/image/image.hpp"

namespace cairn {

/// Keeps the sharpest detail of frames as they arrive, in memory that does not grow with their number.
class FocusMerger {
 public:
  virtual ~FocusMerger() = default;

  /// The frame has the merge's shape. Its missing samples take no part.
  virtual void add(const Image& frame, const std::stop_token& stop) = 0;
  /// Float samples in the frames' units, NaN where every frame misses them.
  virtual Image finish(const std::stop_token& stop) = 0;
  /// One channel: which frame, counted from 0 in the order added, was sharp at each pixel.
  virtual Image depth_map(const std::stop_token& stop) = 0;
};

}  // namespace cairn
