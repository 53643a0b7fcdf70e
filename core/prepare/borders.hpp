#pragma once

#include <functional>
#include <span>

#include "core/image/image.hpp"

// The zeros with which other programs fill what an aligned frame does not cover.

namespace cairn {

/// Fills `row` with each channel's samples of that row in turn.
using RowReader = std::function<void(int y, std::span<float> row)>;

/// Tells them from a black sky or crushed shadows by their hard edge, and by a picture inside that has no
/// zeros. Most frames are cleared by their first and last rows.
bool has_black_borders(const Shape& shape, const RowReader& read);
bool has_black_borders(const Image& frame);

/// Makes them missing, along with the rim that interpolation has darkened.
void hide_black_borders(Image& frame);

}  // namespace cairn
