#pragma once

#include <array>
#include <optional>

#include "core/image/image.hpp"

namespace cairn {

/// The white balance that the image's stars call for: gains for red, green and blue, the smallest 1, that
/// make the typical star white. Nothing without enough stars of plausible colours. `background` is each
/// channel's level, and a star rises at least `faintest` above its surroundings in green.
std::optional<std::array<double, 3>> balance_on_stars(const Image& image,
                                                      const std::array<double, 3>& background,
                                                      double faintest);

}  // namespace cairn
