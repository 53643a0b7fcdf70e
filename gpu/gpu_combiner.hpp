#pragma once

#include "core/ops/combiner.hpp"
#include "gpu/queue.hpp"

namespace cairn::gpu {

std::unique_ptr<Combiner> make_combiner(std::shared_ptr<Queue> queue);

}  // namespace cairn::gpu
