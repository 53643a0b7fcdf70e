#pragma once

#include "core/ops/preparation.hpp"

namespace cairn {

/// Where a frame, once moved, differs from the reference by no more than their noise. `gain` makes it about
/// as bright. It works on the calling thread.
Stencil where_it_agrees(const Preparation& reference, const Preparation& frame, float gain,
                        const std::stop_token& stop);

}  // namespace cairn
