#pragma once

#include "core/groups/grouping.hpp"

namespace cairn {

/// The colour picture that one target's filters make.
struct Composite {
  std::string name;
  /// "RGB", "LRGB", "BVR", "SHO" or "HOO".
  std::string palette;
  /// Places among the groups: of red, green and blue, and then of a luminance if there is one.
  std::vector<std::size_t> groups;
};

/// One for each target whose groups share a reference and have the filters for it, the largest first.
std::vector<Composite> composites_of(std::span<const FrameGroup> groups);

/// From the groups' stacks, in the composite's order. It is linear float, in the stacks' own units. Throws
/// Error if they differ in size.
Image compose(const Composite& composite, std::span<const Image* const> stacks, const std::stop_token& stop);

}  // namespace cairn
