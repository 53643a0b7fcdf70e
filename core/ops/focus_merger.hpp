#pragma once

#include <limits>
#include <stop_token>
#include <vector>

#include "core/image/image.hpp"
#include "core/image/plane.hpp"

namespace cairn {

/// Which part of a frame joins a merge, and how.
struct FocusInput {
  /// Where the merge's first sample lies in the frame.
  int x = 0;
  int y = 0;
  int channel = 0;
  /// A factor for each of the frame's channels; empty for none.
  std::vector<float> gains = {};
  /// Samples from this value up count as missing.
  float ceiling = std::numeric_limits<float>::infinity();
  /// The whole frame's outline. A merge needs it if, and only if, it is told of a whole beyond its own shape.
  const Image* outline = nullptr;
};

/// What a merge covers.
struct FocusShape {
  Shape own;
  /// The frames' bounds, counted from the merge's first sample. Beyond its own, it knows them by outlines.
  Rect whole;
};

/// Keeps the sharpest detail of frames as they arrive, in memory that does not grow with their number.
class FocusMerger {
 public:
  /// A tile gives the whole merge's bits, except within kMargin of a cut, if it starts at multiples of kGrid.
  static constexpr int kGrid = 64;
  static constexpr int kMargin = 5 * kGrid;
  /// The same for outlines, and for a tile that is given them: they hold the levels that reach far.
  static constexpr int kOutlineGrid = 16;
  static constexpr int kOutlineMargin = 3 * kOutlineGrid;

  /// The most host memory that a merge of this shape takes, without its results.
  static std::int64_t bytes_for(const FocusShape& shape);
  static Shape outline_shape(const Shape& frame);

  virtual ~FocusMerger() = default;

  /// The frame may have any sample type. A pixel that misses a sample, or has an infinite one, takes no part.
  virtual void add(const Image& frame, const FocusInput& input, const std::stop_token& stop) = 0;
  /// The pyramid's level with a sample for every kOutlineGrid pixels each way. The frame does not join.
  virtual Image outline(const Image& frame, const FocusInput& input, const std::stop_token& stop) = 0;
  /// Float samples in the frames' units, NaN where every frame misses them. Both results need a frame.
  virtual Image finish(const std::stop_token& stop) = 0;
  /// One float channel: which frame, counted from 0 in the order added, was sharp at each pixel; else NaN.
  virtual Image depth_map(const std::stop_token& stop) = 0;
};

}  // namespace cairn
