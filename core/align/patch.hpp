#pragma once

#include "core/align/patch_maths.hpp"
#include "core/align/raster.hpp"

namespace cairn::align {

/// How many pixels around a square are read with it.
inline constexpr int kPatchBorder = 2;

/// A square of the reference, without its brightness and slope.
struct Patch {
  int left = 0;
  int top = 0;
  /// Scaled so that their squares sum to 1.
  std::vector<float> values = {};
  /// What a step right, a step down and a little blur would add.
  std::vector<float> across = {};
  std::vector<float> down = {};
  std::vector<float> blurring = {};
};

/// Nothing if a pixel is missing.
std::optional<Patch> cut_patch(const Raster& raster, int left, int top, int side);

struct Located {
  /// From the square that was given to where the patch lies.
  Point offset;
  Certainty certainty;
  /// As in Match.
  double focus_change = 0;
};

/// Places patches to a fraction of a pixel. It keeps its buffers from one to the next.
class Locator {
 public:
  /// `seen` is within a pixel of the patch's place. Nothing if the two do not look alike.
  std::optional<Located> locate(const Patch& patch, const Square& seen);

 private:
  std::vector<float> values_;
  std::vector<float> across_;
  std::vector<float> down_;
  std::vector<float> blurring_;
  std::vector<float> scratch_;
};

}  // namespace cairn::align
