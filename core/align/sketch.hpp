#pragma once

#include <stop_token>

#include "core/align/raster.hpp"
#include "core/image/image.hpp"
#include "core/ops/stack_settings.hpp"
#include "core/ops/transform.hpp"

namespace cairn {
class Developer;
struct Undeveloped;
}  // namespace cairn

namespace cairn::align {

struct Star {
  Point centre;
  /// The standard error of the centre, in pixels.
  double error = 0;
  double flux = 0;
  /// As in FrameQuality.
  double width = 0;
  double roundness = 0;
};

/// A frame's luminance at one size, softened, with hot pixels suppressed.
struct Level {
  Raster raster;
  /// Pixels of the frame along a side of one of these.
  int scale = 1;
  /// The standard deviation that the frame's noise leaves here, if its pixels' noise is independent.
  double noise = 0;

  /// From this level's coordinates to the frame's.
  Transform to_frame() const;
};

/// What aligning a frame needs to know of it: at most 23 MB, whatever the frame's size.
struct Sketch {
  int width = 0;
  int height = 0;
  /// The finest first, each half the size of the one before, down to about 100 pixels a side.
  std::vector<Level> levels;
  /// What a level's values are to be divided by to be in the frame's units.
  double gain = 1;
  /// The brightest first; a few hundred at most. Photographs have some too.
  std::vector<Star> stars;
  /// Only a sky, which is stars on a smooth background, has a star width.
  FrameQuality quality;
  /// It shows one bright body on a dark ground. Its sharpness is then that body's alone.
  bool lone_body = false;

  bool is_sky() const { return quality.star_width.has_value(); }
  /// The finest level with no side longer than this, else the coarsest.
  std::size_t level_within(int side) const;
  std::int64_t bytes() const;
};

/// Works on the calling thread, and gives the same result every time.
Sketch sketch_frame(const Image& frame, const std::stop_token& stop = {});
/// The same as for the developed frame, which has this metadata. A developer takes over the pass over all
/// pixels.
Sketch sketch_frame(const Undeveloped& frame, const Metadata& metadata, Developer* developer,
                    const std::stop_token& stop);

/// Just the finest level, in the frame's own units and without its noise figure. With `whole_size` it is
/// neither reduced nor softened.
Level luminance_level(const Undeveloped& frame, bool whole_size, Developer* developer,
                      const std::stop_token& stop);

}  // namespace cairn::align
