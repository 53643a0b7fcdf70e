#pragma once

#include "core/ops/develop_maths.hpp"

// The loops that measure a developed frame, with the same bits on every instruction set.

namespace cairn::cpu {

/// `gain` times the sum of the channels, along row `y` of float planes. NaN where one is missing or infinite.
void sum_channels(const Planes& planes, int y, float gain, float* sums);

/// Copies `row` through without_outlier(). It reads one value beyond both ends of each row.
void suppress_outliers(const float* above, const float* row, const float* below, int count, float* cleaned);

/// Of a row of squares in a float plane, as SquareTotal gives them. `peaks` are only ever raised. `room`
/// holds three of the plane's rows.
void total_squares(const Plane& strip, float least, float* room, float* means, float* peaks);

}  // namespace cairn::cpu
