#pragma once

#include "core/image/metadata.hpp"
#include "core/image/shape.hpp"

namespace cairn {

/// Drops what cannot be true of an image of this shape, such as an RGB profile on grey or a colour filter
/// on RGB. Readers and the writer apply it themselves.
void fit_metadata(Metadata& metadata, const Shape& shape);

/// A rectangle of an image as displayed.
struct CropArea {
  std::int64_t left = 0;
  std::int64_t top = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// Moves what is tied to pixel positions (the colour filter, and CRPIX in FITS cards) when an image of
/// shape `before` is cut down to `area`.
void crop_metadata(Metadata& metadata, const Shape& before, const CropArea& area);

/// The same for any affine change. The old pixel is (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]) of the
/// new.
void move_metadata(Metadata& metadata, const Shape& before, const Shape& after,
                   const std::array<double, 6>& m);

/// The range that a channel is shown with, for samples of this full scale.
std::optional<std::array<double, 2>> range_in(const Metadata& metadata, int channel, double full_scale);

}  // namespace cairn
