#pragma once

#include <stop_token>

#include "core/image/image.hpp"

// Steps from stored samples to displayed ones that several formats share. Each throws Cancelled.
namespace cairn::io {

/// The shape after turning by an EXIF orientation, 1 to 8.
Shape upright_shape(Shape shape, int orientation);
Image upright(Image image, int orientation, const std::stop_token& stop = {});

/// Turns four ink channels into RGB. `inverted` inks, as in JPEG, are 0 where the ink is full.
Image rgb_from_cmyk(const Image& inks, bool inverted, const std::stop_token& stop);
inline constexpr const char* kCmykWarning =
    "CMYK was turned into RGB without a print profile, so its colours are approximate.";

/// Divides the channels by alpha.
void unpremultiply(Image& image, const std::stop_token& stop);

/// store_pixels() for a whole image.
void store_all_pixels(const std::byte* pixels, Image& image, const std::stop_token& stop);

}  // namespace cairn::io
