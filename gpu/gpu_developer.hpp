#pragma once

#include "core/ops/preparation.hpp"
#include "gpu/queue.hpp"

namespace cairn::gpu {

std::unique_ptr<Developer> make_developer(std::shared_ptr<Queue> queue);

}  // namespace cairn::gpu
