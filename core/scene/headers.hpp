#pragma once

#include "core/io/capture.hpp"

namespace cairn::scene {

/// What one frame's header says about its scene.
struct Header {
  Header() = default;
  explicit Header(const Metadata& metadata);

  Capture capture;
  /// An astronomer's capture program wrote it, so a mount most likely followed the sky.
  bool from_telescope = false;
  /// It has a camera's EXIF tags.
  bool from_camera = false;
  /// Its samples are in proportion to the light, as a camera's RAW data is.
  bool linear = false;
  std::optional<double> seconds;
  /// The base-2 logarithm of how bright the exposure time, aperture and ISO speed make the picture.
  std::optional<double> stops;
  /// How a RAW frame is yet to be turned, as EXIF numbers it.
  int orientation = 1;
};

}  // namespace cairn::scene
