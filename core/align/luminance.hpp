#pragma once

#include <stop_token>

#include "core/align/raster.hpp"
#include "core/cpu/tile_developer.hpp"

namespace cairn::align {

/// The mean of a frame's channels times `gain`, in squares of `bin` pixels a side, without hot and dead
/// pixels. Without a developer, the calling thread makes it.
Raster reduced_luminance(const Undeveloped& frame, double gain, int bin, Developer* developer,
                         const std::stop_token& stop);

/// The mean of a frame's channels, worked out where it is asked for. The frame must outlive it, and one
/// thread may use it at a time.
class Luminance {
 public:
  /// `period` is that of a mosaic which stays one once the frame is developed, else 1.
  Luminance(const Undeveloped& frame, int period);

  /// As developed.
  const Shape& shape() const { return shape_; }
  int period() const { return period_; }
  /// Luminance for each unit of the frame: floats are brought near 1, so that their squares stay in range.
  double gain() const { return gain_; }
  /// The median.
  double level() const { return level_; }
  /// The standard deviation of a pixel's noise, and of one channel's.
  double noise() const { return noise_; }
  double channel_noise() const { return channel_noise_; }

  /// The channels over at least `area`, which lies within the frame. They last until a call for another area.
  const Planes& channels(const Rect& area) const;
  Raster window(const Rect& area) const;
  Raster reduced(int bin, Developer* developer, const std::stop_token& stop) const {
    return reduced_luminance(frame_, gain_, bin, developer, stop);
  }

 private:
  float share() const { return static_cast<float>(gain_ / shape_.channels); }
  void survey();

  const Undeveloped& frame_;
  std::shared_ptr<const Image> stored_;
  Shape shape_;
  int period_;
  mutable cpu::TileDeveloper developer_;
  mutable Planes developed_;
  double gain_ = 1;
  double level_ = 0;
  double noise_ = 0;
  double channel_noise_ = 0;
};

}  // namespace cairn::align
