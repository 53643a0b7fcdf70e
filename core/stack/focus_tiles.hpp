#pragma once

#include <vector>

#include "core/image/image.hpp"
#include "core/image/plane.hpp"

namespace cairn {

/// What decides the memory and the time of a focus merge.
struct FocusWork {
  Shape shape;
  int channels_together = 1;
  bool with_depth_map = false;
  /// Whether a part of a frame can be had without reading all of it.
  bool in_parts = true;
  std::int64_t frames = 0;
};

struct FocusTile {
  /// What is merged. All tiles' windows have one size.
  Rect window;
  /// What is kept of that.
  Rect core;
};

struct FocusTiling {
  std::vector<FocusTile> tiles;
  /// Whether a pass of its own first takes each frame's outline, which lets the margins be narrow.
  bool outlined = false;
  /// The mergers, outlines and results, and a tile of one frame or of the result.
  std::int64_t bytes = 0;
};

/// The quickest tiling within that many bytes or, if there is none, the smallest.
FocusTiling choose_focus_tiles(const FocusWork& work, std::int64_t bytes);

}  // namespace cairn
