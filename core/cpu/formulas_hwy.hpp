#pragma once

#include "core/ops/steps.hpp"

namespace cairn::cpu {

void run_part(const FormulaStep& step, const Rect& part);

}  // namespace cairn::cpu
