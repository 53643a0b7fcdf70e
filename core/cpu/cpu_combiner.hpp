#pragma once

#include <memory>

#include "core/ops/combiner.hpp"

namespace cairn::cpu {

/// `memory_budget` is the whole job's, of which tiles take a small part; 0 is no limit.
std::unique_ptr<Combiner> make_combiner(int threads, std::int64_t memory_budget);

}  // namespace cairn::cpu
