#pragma once

#include <memory>

#include "core/ops/focus_merger.hpp"

namespace cairn::cpu {

std::unique_ptr<FocusMerger> make_focus_merger(const FocusShape& shape, int threads);

}  // namespace cairn::cpu
