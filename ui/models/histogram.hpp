#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace cairn::ui {

/// How often each screen level occurs in red, green and blue.
using Histogram = std::array<std::array<int, 256>, 3>;

/// Counts rows of 0xAARRGGBB pixels, without the missing ones. Of a large picture, evenly spaced rows.
Histogram count_levels(std::span<const std::uint32_t> pixels, int width);

}  // namespace cairn::ui
