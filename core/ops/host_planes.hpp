#pragma once

#include <span>

#include "core/image/image.hpp"
#include "core/image/plane.hpp"

namespace cairn {

Rect bounds(const Shape& shape);

/// A view of one channel. Planes of a const image must only be read.
Plane channel_plane(const Image& image, int channel);
/// No plane if the image has no alpha.
Plane alpha_plane(const Image& image);

/// Between host planes of one size and type.
void copy_samples(const Plane& from, const Plane& to);

/// A float copy of an image that has alpha, with NaN where it is transparent.
Image transparent_as_nan(const Image& frame);

/// Gives `result` the alpha of `source`, which has its size and type.
void copy_alpha(const Image& source, Image& result);

/// Makes a pixel transparent where `counts`, one for each sample from `first` on, is 0.
void hide_uncounted(std::span<const std::uint32_t> counts, std::int64_t first, Image& image);

}  // namespace cairn
