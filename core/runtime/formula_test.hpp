#pragma once

#include "core/ops/backend.hpp"

namespace cairn {

/// The part of the self-test that runs each finishing formula on a known case. Throws DeviceError.
void test_formulas(Backend& backend);

}  // namespace cairn
