#pragma once

#include <span>

#include "core/ops/combiner.hpp"

// The stack methods' definitions, written as plainly as possible. They share no arithmetic with the product.

namespace cairn::test {

struct ReferenceCombination {
  /// For each channel of the combination's area, row by row; NaN where missing.
  std::vector<long double> values;
  /// For each frame that takes part.
  std::vector<std::int64_t> rejected;
  /// For each pixel, the frames that were rejected in any channel.
  std::vector<int> rejected_frames;
};

/// Only NaN is missing. The floors must have one spread for all levels.
ReferenceCombination reference_combination(std::span<const Image> frames, const Combination& combination);

/// Empty if every sample of the image is its value × `scale`, rounded to the nearest; else the first that is
/// not.
std::string mismatch(const Image& image, const std::vector<long double>& values, double scale = 1);

}  // namespace cairn::test
