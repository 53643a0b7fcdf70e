#pragma once

#include <functional>

#include "core/align/raster.hpp"
#include "core/image/image.hpp"
#include "core/image/plane.hpp"

namespace cairn::scene {

/// How a stack compares with one of its frames, in a few dozen small windows that hold detail. The first
/// three are shares of that detail.
struct Comparison {
  /// The stack has less fine detail for its coarse detail than the frame, or more.
  double softer = 0;
  double sharper = 0;
  /// Its detail is other than the frame's, beyond what noise explains.
  double ghosted = 0;
  /// Its typical brightness over the frame's.
  double brightness = 1;
  std::size_t windows = 0;
};

/// The mean of the channels over part of an image, times `gain`. What is transparent is missing.
align::Raster luminance_in(const Image& image, const Rect& part, double gain);

/// `frame` gives the luminance of a part of the stack's area, as a share of full scale. The time that this
/// takes does not grow with the stack's size.
Comparison compare(const Image& stack, const std::function<align::Raster(const Rect&)>& frame);

}  // namespace cairn::scene
