#pragma once

// Programs written for 0.1 include this path.
#include "core/runtime/device_pool.hpp"
#include "core/steps/edit.hpp"

namespace cairn {

/// Its name in 0.1, for programs that bring a back end of their own.
using CombineStep = DifferenceStep;

}  // namespace cairn
