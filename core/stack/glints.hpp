#pragma once

#include "core/image/plane.hpp"
#include "core/stack/flicker.hpp"

namespace cairn {

/// Out of focus, a clipped highlight is a larger disc whose edge still looks sharp, so a merge would take
/// that. This finds such highlights, and the frame in which each is smallest.
class Glints {
 public:
  struct Glint {
    /// It holds all of its discs.
    Rect area;
    std::size_t frame = 0;
  };

  /// For each frame in turn.
  void measure(const Shape& frame, const LightGrid::Rows& rows, float full_scale);
  std::vector<Glint> swollen() const;

 private:
  /// Of a square's pixels, how many are clipped, and how many nearly so.
  struct Counts {
    std::uint16_t clipped = 0;
    std::uint16_t bright = 0;
  };

  Counts at(std::size_t frame, int column, int row) const {
    return frames_[frame][std::size_t{1} * row * columns_ + column];
  }

  Rect whole_;
  int columns_ = 0;
  std::vector<std::vector<Counts>> frames_;
};

/// Where the merge is much brighter than the frame, it takes the frame's samples, times their gains.
/// `frame` shows the part `held` of the picture, which takes in the glint's `area`.
void shrink_glint(const Rect& area, const Image& frame, const Rect& held, std::span<const float> gains,
                  float full_scale, Image& merged);

}  // namespace cairn
