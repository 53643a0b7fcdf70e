#pragma once

#include <optional>

#include "core/align/luminance.hpp"
#include "core/align/sketch.hpp"

namespace cairn::align {

/// The star near a point, measured under a Gaussian window that adapts to it from a standard deviation of
/// `size`. Nothing for a hot pixel, a trail, or a peak that does not stand alone.
std::optional<Star> measure_star(const Luminance& luminance, Point near, double size);

/// Whether a star shows in only one of three channels, as a colour sensor's hot pixel does once developed.
bool has_one_colour(const Luminance& luminance, const Star& star);

}  // namespace cairn::align
