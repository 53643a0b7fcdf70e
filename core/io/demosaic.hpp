#pragma once

#include "core/image/error.hpp"
#include "core/image/image.hpp"

namespace cairn::io {

/// RGB of the same sample type, without metadata. Measured samples stay as they are, and a missing pixel
/// stays missing without spreading. Samples are multiplied by `gains` (red, green, blue) and limited to
/// `ceiling` first.
Image demosaic(const Image& image, const Mosaic& mosaic, const std::array<float, 3>& gains, float ceiling,
               const std::stop_token& stop = {});

}  // namespace cairn::io
