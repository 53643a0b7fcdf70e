#pragma once

#include <span>

#include "core/recipe/findings.hpp"

namespace cairn {

class Combiner;
class Store;
struct Combination;

/// One pixel's way through the stack.
struct PixelStory {
  struct Sample {
    FrameKey frame;
    /// One for each channel, after normalising; NaN where missing.
    std::vector<double> values;
    bool rejected = false;
  };

  std::vector<Sample> samples;
  /// One for each channel, in the samples' units. Bounds are empty for a method that rejects nothing.
  std::vector<double> result;
  std::vector<double> low;
  std::vector<double> high;
};

/// How the combination of these frames treats the pixel at (x, y). `combiner` does the judging, so that the
/// story cannot differ from the result.
PixelStory tell_story(const Store& store, std::span<const FrameKey> frames, Combination combination,
                      Combiner& combiner, int x, int y);

}  // namespace cairn
