#pragma once

#include <stop_token>

#include "core/align/raster.hpp"
#include "core/image/image.hpp"
#include "core/image/plane.hpp"

namespace cairn::align {

/// The mean of an image's channels, worked out where it is asked for. The image must outlive it.
class Luminance {
 public:
  explicit Luminance(const Image& image);

  const Image& image() const { return image_; }
  /// Luminance for each unit of the image: floats are brought near 1, so that their squares stay in range.
  double gain() const { return gain_; }
  /// The median.
  double level() const { return level_; }
  /// The standard deviation of a pixel's noise, and of one channel's.
  double noise() const { return noise_; }
  double channel_noise() const { return channel_noise_; }

  /// `area` must lie within the image.
  Raster window(const Rect& area) const;
  /// The means of squares of `bin` pixels a side, without hot and dead pixels.
  Raster reduced(int bin, const std::stop_token& stop) const;

 private:
  void read(int x, int y, int count, float* values) const;
  void survey();

  const Image& image_;
  double gain_ = 1;
  double level_ = 0;
  double noise_ = 0;
  double channel_noise_ = 0;
};

}  // namespace cairn::align
