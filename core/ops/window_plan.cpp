#include "core/ops/window_plan.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/image/plane.hpp"
#include "core/ops/footprint.hpp"

namespace cairn {

WindowPlan plan_window(int radius) {
  if (radius < 1 || radius > kMaxRadius) throw std::logic_error("a window's radius is out of range");
  const int length = 2 * radius + 1;
  WindowPlan plan;
  for (int span = 1; span < length; span *= WindowPlan::kMaxOffsets) {
    WindowPlan::Pass& pass = plan.passes[plan.count++];
    pass.count = std::min(divide_up(length, span), int{WindowPlan::kMaxOffsets});
    for (int i = 0; i < pass.count; ++i) pass.offsets[i] = std::min(i * span, length - span);
  }
  return plan;
}

}  // namespace cairn
