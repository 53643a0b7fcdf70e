#pragma once

#include "core/align/luminance.hpp"

namespace cairn::align {

/// Paints over what demosaicing made of hot pixels: a spot with a dark ring, too wide to pass for one pixel.
/// `reduced` is the luminance at that `bin`.
void erase_colour_flaws(const Luminance& luminance, int bin, Raster& reduced, const std::stop_token& stop);

}  // namespace cairn::align
