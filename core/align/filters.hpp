#pragma once

#include <algorithm>

#include "core/align/raster.hpp"
#include "core/image/plane.hpp"
#include "core/ops/transform.hpp"

// Plain filters for rasters without missing pixels, unless one says otherwise.
namespace cairn::align {

Raster gaussian_blur(const Raster& raster, double sigma);
/// By a square of 2 × radius + 1 pixels.
Raster dilated(const Raster& raster, int radius);
Raster eroded(const Raster& raster, int radius);

/// The 8-connected regions of the pixels above 0, numbered from 1.
struct Regions {
  explicit Regions(const Raster& raster);

  int count = 0;
  /// For each pixel; 0 outside them all.
  std::vector<int> numbers;
};

Raster part_of(const Raster& raster, const Rect& area);

/// Bilinear. The outermost pixels go on beyond the raster.
inline float sample_of(const Raster& raster, float x, float y) {
  x = std::clamp(x, 0.0F, static_cast<float>(raster.width - 1));
  y = std::clamp(y, 0.0F, static_cast<float>(raster.height - 1));
  const auto left = static_cast<int>(x);
  const auto top = static_cast<int>(y);
  const float* const upper = raster.row(top) + left;
  const float* const lower = top + 1 < raster.height ? upper + raster.width : upper;
  const int right = left + 1 < raster.width ? 1 : 0;
  const float across = x - static_cast<float>(left);
  const float above = upper[0] + across * (upper[right] - upper[0]);
  const float below = lower[0] + across * (lower[right] - lower[0]);
  return above + (y - static_cast<float>(top)) * (below - above);
}

/// Row `y` of a picture whose pixels `to_raster` takes into the raster. It is missing beyond that.
void sample_row(const Raster& raster, const Transform& to_raster, int y, std::span<float> row);

/// The medians of squares of `cell` pixels, less the missing ones. A square that is nearly all missing is
/// too.
Raster cell_medians(const Raster& raster, int cell);
/// Fills all missing pixels from their nearest neighbours; with 0 if there are none.
void fill_all_holes(Raster& raster);
/// Spreads one value for each square smoothly over its pixels.
Raster from_cells(const Raster& cells, int cell, int width, int height);

/// Of a scatter of the values that are not missing.
float rough_median(const Raster& raster);
/// The standard deviation of the values' lower half about their median, which stars and edges hardly touch.
/// It looks at a scatter of those that are not missing.
float lower_spread(const Raster& raster);

}  // namespace cairn::align
