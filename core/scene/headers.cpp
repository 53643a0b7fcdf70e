#include "core/scene/headers.hpp"

#include <cmath>

#include "core/image/maths.hpp"
#include "core/io/text.hpp"

namespace cairn::scene {

Header::Header(const Metadata& metadata)
    : capture(capture_of(metadata)),
      linear(metadata.raw || metadata.linear),
      seconds(metadata.frame_exposure_seconds),
      orientation(metadata.raw ? metadata.raw->orientation : 1) {
  const std::string type = io::lower_case(metadata.frame_type);
  from_telescope = !capture.telescope.empty() || capture.right_ascension || type.starts_with("light") ||
                   type == "object" || type == "science";
  from_camera = !metadata.fits && (seconds || capture.focal_length_mm || metadata.raw);
  if (!(seconds.value_or(0) > 0)) return;
  // A FITS file's gain is in the camera's own units, which need not be proportional to brightness.
  const double speed = !metadata.fits && metadata.gain.value_or(0) > 0 ? *metadata.gain : 1;
  const double aperture = capture.f_number.value_or(0) > 0 ? *capture.f_number : 1;
  stops = maths::log2(*seconds * speed / (aperture * aperture));
}

}  // namespace cairn::scene
