#pragma once

#include <shared_mutex>

#include "core/ops/transform.hpp"
#include "gpu/queue.hpp"

namespace cairn::gpu {

/// Backend::warp(), in tiles if memory is short. A card's warps share `turns`, so that one which runs short
/// can have the memory to itself.
void warp(Queue& queue, std::shared_mutex& turns, const Image& frame, const Transform& to_result,
          Image& result, const std::stop_token& stop);

}  // namespace cairn::gpu
