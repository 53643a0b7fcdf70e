#pragma once

#include "core/align/patch.hpp"
#include "core/align/sketch.hpp"

namespace cairn::align {

/// Where the patches were found in another frame, and how well they agree with it.
struct PatchMatches {
  /// Where those that were recognised lie, in the level's pixels.
  std::vector<Pair> pairs;
  /// How many fell within the frame.
  int tried = 0;
  /// Their mean correlation just where the transform put them.
  double agreement = 0;
  /// As in Match.
  double focus_change = 0;
};

/// Squares of detail, spread over one level of a reference. They are compared without their brightness, slope
/// and contrast, so that exposure and lighting do not matter.
class Patches {
 public:
  /// The finest level decides the accuracy, so its patches are larger.
  Patches(const Level& level, bool finest, std::size_t most = 300);

  int count() const { return static_cast<int>(patches_.size()); }
  /// How many patches share a pixel: a small level needs them to overlap.
  double redundancy() const { return redundancy_; }

  /// Looks for each in the same level of a frame, within `reach` pixels of where `to_frame` puts it. With no
  /// reach it only measures their agreement.
  PatchMatches find(const Raster& frame, const Transform& to_frame, int reach) const;

 private:
  int side_;
  double redundancy_ = 1;
  std::vector<Patch> patches_;
};

}  // namespace cairn::align
