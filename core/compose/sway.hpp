#pragma once

#include "core/compose/composition.hpp"

namespace cairn {

/// Leaves and twigs that move between a nightscape's frames. Averaging would fade them, so they are taken
/// from one frame.
class Sway {
 public:
  /// `still` holds the frames as they lie, `stacked` is their stack, and `open` is 1 on the sky.
  Sway(const Composition& frames, const Store& still, const Image& stacked, const align::Raster& open);

  /// Above 0 where the reference shows something that has swayed. Empty if that is nowhere.
  const align::Raster& in_reference() const { return in_reference_; }

  /// Puts those places of the most typical frame into the result.
  void freeze(Image& result) const;

 private:
  Image frame_as_it_lies(std::size_t frame) const;
  align::Raster difference_of(const Image& frame) const;
  align::Raster swaying_in(const Image& frame) const;
  std::size_t most_typical_frame() const;

  const Composition& frames_;
  const Store& still_;
  const align::Raster& open_;
  align::Raster usual_;
  /// 1 on the ground, and as far into the sky as a twig may swing.
  align::Raster within_reach_;
  std::size_t reference_ = 0;
  align::Raster in_reference_;
};

/// In pixels, with its halo.
int largest_star_area(const Rect& frame);

}  // namespace cairn
