#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/ops/transform.hpp"

// The few letters that a length needs, as pen strokes. A system font would make a result depend on the
// computer.

namespace cairn {

struct PenLine {
  Point from;
  Point to;
};

/// For digits that are 1 high.
double width_of(std::string_view text);
/// From the left end of the baseline. The digits of round numbers, the point, "m", "n" and "µ" are drawn.
std::vector<PenLine> strokes_of(std::string_view text, const Point& start, double height);
double distance_to(std::span<const PenLine> strokes, const Point& point);

}  // namespace cairn
