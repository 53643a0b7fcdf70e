#pragma once

#include <vector>

#include "core/image/image.hpp"
#include "core/ops/transform.hpp"

// Scenes that are drawn from formulas at each camera position, so that no interpolation blurs the truth.

namespace cairn::test {

/// One exposure.
struct View {
  int width = 640;
  int height = 480;
  /// From the frame's pixels to the scene's.
  Transform to_scene = {};
  /// Picks the noise.
  int seed = 1;
  /// As shares of the full scale, which is 65535.
  double noise = 0.004;
  double exposure = 1;
};

/// A turn in degrees and a scaling about the frame's middle, then a shift.
Transform moved(const View& view, double x, double y, double degrees = 0, double scale = 1);

/// The largest distance between where two transforms put a corner.
double corner_error(const Transform& found, const Transform& truth, const View& view);

struct Sky {
  int seed = 1;
  /// Within a frame's area; there are as many around it.
  int stars = 150;
  /// The full width at half maximum, and how much longer stars are across than down.
  double star_width = 3;
  double stretch = 1;
  /// From one side to the other.
  double gradient = 0.05;
};

/// 16-bit grey.
Image draw_sky(const Sky& sky, const View& view);
/// Blotches and edges at all sizes, in 16-bit grey. `contrast` 1 uses most of the range.
Image draw_picture(int scene, const View& view, double contrast = 1);

// Each of these changes 16-bit grey frames.

/// The same places in every frame, each `side` pixels wide and high.
void add_hot_pixels(Image& frame, int count, int side = 1);
/// Dark specks at the same places in every frame, and darker corners.
void add_dust(Image& frame, int count);
void add_trail(Image& frame, Point from, Point to);
/// Covers `share` of the width with a strip of another scene, which is shifted by `offset`.
void add_subject(Image& frame, double share, double offset);
/// A Gaussian blur, whose standard deviation runs from the top row's to the bottom row's by way of its
/// magnitude.
void blur(Image& frame, double top, double bottom);

}  // namespace cairn::test
