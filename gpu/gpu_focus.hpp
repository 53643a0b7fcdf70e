#pragma once

#include "core/ops/focus_merger.hpp"
#include "gpu/queue.hpp"

namespace cairn::gpu {

/// If the merge's planes do not fit on the card, they stay on the host and visit it tile by tile.
std::unique_ptr<FocusMerger> make_focus_merger(const std::shared_ptr<Queue>& queue, const FocusShape& shape);

}  // namespace cairn::gpu
