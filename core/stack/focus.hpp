#pragma once

#include "core/prepare/loader.hpp"

namespace cairn {

struct FocusResult {
  /// Float, uncropped, in the frames' units and without metadata. Empty if no frame was admitted.
  Image merged;
  /// If asked for: one float channel, or one for each separate channel, that says which of the admitted
  /// frames, counted from 0, was sharp at each pixel.
  Image depth_map;
  /// For each of those frames and each channel, what brings it to the merge's exposure.
  std::vector<std::vector<float>> gains;
};

/// The frames of a focus merge, and how to come by their samples.
struct Bracket {
  using Use = std::function<void(const Frame&, const Image&)>;

  std::span<const Frame> frames;
  /// Hands over some of them, prepared and in order, within the budget.
  std::function<void(std::span<const Frame>, const Budget&, const Use&)> feed;
  /// It sees each frame once, and says whether it takes part.
  std::function<bool(const Frame&, const Image&)> admit;
  std::function<double(const Frame&, const Image&)> full_scale;
  /// If set, frames are asked for in parts, in place of `feed`, and all take part. An image lasts until the
  /// next call.
  std::function<const Image&(const Frame&, const Rect&)> part = {};
  /// What they take of the budget.
  std::int64_t held_bytes = 0;
};

/// What merging frames of this shape takes without tiles.
std::int64_t bytes_to_merge(const Shape& shape, bool separate_channels, bool with_depth_map);

/// Merges frames of the plan's shape, evening out their flicker, within the job's budget. If memory is short
/// they are fed again for each tile.
FocusResult merge_focus(const Bracket& bracket, const Plan& plan, bool separate_channels, bool with_depth_map,
                        Backend& backend, Runtime& runtime);

}  // namespace cairn
