#pragma once

#include "core/prepare/loader.hpp"

namespace cairn {

/// The measuring and aligning of a catalog's frames. Both add what the findings lack, and read no frame if
/// they lack nothing. They set aside frames that cannot be read.
struct Survey {
  Runtime& runtime;
  Catalog& catalog;
  Loader& loader;
  Findings& findings;
  /// As asked for. With none, frames can only be measured.
  Alignment alignment;
  /// The frames will be aligned place by place afterwards.
  bool goes_on_locally = false;

  void measure(std::span<const Frame> frames) const;
  /// Measures them too, and returns the reference, which it chooses if none is given. A frame that is too
  /// unlike that, as in a focus bracket or after a long drift, is aligned by way of its neighbours. One that
  /// cannot be aligned only gets FrameFindings::unaligned.
  Frame align(std::span<const Frame> frames, const std::optional<Frame>& reference) const;

  /// The same, but it aligns only as many of the best as keep_usable() will take.
  Frame align_the_best(std::span<const Frame> frames, const std::optional<Frame>& reference,
                       double percent) const;

  /// How many frames may be sketched and matched at once.
  std::int64_t room() const {
    const bool by_stars = alignment == Alignment::stars || alignment == Alignment::none;
    return loader.room_for_opening((by_stars ? 1 : 2) * Budget::to_sketch(catalog.shape));
  }
};

}  // namespace cairn
