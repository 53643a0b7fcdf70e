#pragma once

#include <set>

#include "core/stack/integration.hpp"

namespace cairn {

/// A live stack's last picture, which takes a few more frames at a cost that does not depend on how many it
/// has. They are neither weighted nor rejected, so it only stands in for the stack until that is made.
class GrowingPicture {
 public:
  /// The image shows these frames over that part of the reference, as the recipe stacks them.
  GrowingPicture(std::shared_ptr<const Image> image, const Rect& area, std::span<const Frame> frames,
                 const Recipe& recipe);

  /// The places of the frames that are new. None unless the result differs from it only by a few of those.
  std::vector<std::size_t> new_among(const Forthcoming& whole, const Recipe& recipe) const;
  /// `mean` is that of so many new frames over `area`, and becomes that of all.
  void add_to(Image& mean, const Rect& area, std::size_t count, const Workers& workers) const;

 private:
  std::shared_ptr<const Image> image_;
  Rect area_;
  std::set<FrameKey> frames_;
  std::uint64_t settings_;
};

}  // namespace cairn
