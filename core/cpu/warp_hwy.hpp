#pragma once

#include <stop_token>

#include "core/image/image.hpp"
#include "core/ops/transform.hpp"

namespace cairn::cpu {

/// Backend::warp() on this many threads.
void warp(const Image& frame, const Transform& to_result, Image& result, int threads,
          const std::stop_token& stop);

}  // namespace cairn::cpu
