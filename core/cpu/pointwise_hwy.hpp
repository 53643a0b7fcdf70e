#pragma once

#include "core/ops/steps.hpp"

// Each function does its step for one part of the target.

namespace cairn::cpu {

void run_part(const GreyStep& step, const Rect& part);
void run_part(const DifferenceStep& step, const Rect& part);
void run_part(const RenderStep& step, const Rect& part);

}  // namespace cairn::cpu
