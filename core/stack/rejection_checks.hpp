#pragma once

#include "core/ops/combiner.hpp"
#include "core/runtime/diagnostics.hpp"

namespace cairn {

/// Throws UsageError for a setting out of range.
void check_rejection(const Rejection& rejection);

/// Warns if the method can reject nothing from so few frames, or is misled by noise under one step of the
/// samples.
void warn_of_weak_rejection(const Combination& combination, bool under_one_step, Diagnostics& diagnostics);

}  // namespace cairn
