#pragma once

#include <array>

#include "core/io/meta/fits_cards.hpp"

namespace cairn::io {

/// Makes a header's world coordinates, SIP distortion and pixel size hold for a moved image. The old FITS
/// pixel is (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]) of the new one.
void move_sky_coordinates(FitsCards& cards, const std::array<double, 6>& m);

}  // namespace cairn::io
