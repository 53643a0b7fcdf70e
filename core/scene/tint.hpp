#pragma once

#include "core/image/error.hpp"
#include "core/image/image.hpp"

namespace cairn::scene {

/// Makes luminance of a colour sensor's mosaic, in place and far faster than demosaicing it. A mosaic is
/// luminance plus colour in a fine grid (Alleysson, Süsstrunk and Hérault, "Linear demosaicing inspired by
/// the human visual system", 2005); this takes away the grid of each tile's typical colour. Noise and hot
/// pixels stay as they were.
void remove_tint(Image& mosaic, const std::stop_token& stop);

}  // namespace cairn::scene
