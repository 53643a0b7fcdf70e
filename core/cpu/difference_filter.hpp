#pragma once

#include "core/ops/develop_maths.hpp"

namespace cairn::cpu {

/// For any filter rich in green, such as X-Trans: green from its neighbours, then the others as differences
/// from green. `mosaic` is balanced, and reaches 4 pixels beyond the target; `greens` is room of the same
/// size.
void demosaic_by_differences(const ColourSteps& filter, const Planes& mosaic, const Planes& greens,
                             const Planes& target);

}  // namespace cairn::cpu
