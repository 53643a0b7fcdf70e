#pragma once

#include "core/image/error.hpp"
#include "core/image/image.hpp"

namespace cairn {

struct Undeveloped;

enum class Debayer { automatic, none, rggb, bggr, grbg, gbrg };

/// The colour filter that a frame is taken to have, if any. A named pattern stands for the first rows in the
/// file, as BAYERPAT does. Debayer::none gives the file's own filter, which calibration still needs.
std::optional<Mosaic> mosaic_of(const Shape& shape, const Metadata& metadata, Debayer debayer);

/// The shape that develop() gives a frame.
Shape developed_shape(const Shape& shape, const Metadata& metadata, Debayer debayer);

/// The metadata that develop() gives a frame.
Metadata developed_metadata(const Shape& shape, Metadata metadata, Debayer debayer);

/// Gives `frame`, which has this metadata, the colour steps and the orientation that develop() would take.
void plan_colours(const Metadata& metadata, Debayer debayer, const Metadata& reference, Undeveloped& frame);

/// Turns a colour sensor's mosaic into upright RGB; any other image passes through. White balance, colour
/// matrix and orientation are the `reference` frame's, so that a whole batch is treated alike. The sample
/// type and the full scale stay.
Image develop(Image frame, Debayer debayer, const Metadata& reference, const std::stop_token& stop = {});

}  // namespace cairn
