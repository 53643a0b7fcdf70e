#pragma once

#include "core/ops/backend.hpp"

namespace cairn {

/// Runs every kernel, at every depth, on small images whose answers are known without computing them.
/// That also loads the kernels, which takes memory that a job might not leave them. Throws DeviceError if an
/// answer is wrong.
void self_test(Backend& backend);

}  // namespace cairn
