#pragma once

#include "core/ops/preparation.hpp"

namespace cairn::cpu {

/// Only prepare() uses more than the calling thread, since frames are measured side by side.
std::unique_ptr<Developer> make_developer(int threads);

/// As Developer::reduce().
void reduce(const Undeveloped& frame, float gain, int bin, const Plane& target, const std::stop_token& stop);

}  // namespace cairn::cpu
