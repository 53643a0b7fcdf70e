#pragma once

#include "core/ops/combiner.hpp"
#include "core/runtime/runtime.hpp"

namespace cairn {

/// Throws UsageError for a setting out of range.
void check_rejection(const Rejection& rejection);

/// Warns if the method can reject nothing from so few frames.
void warn_of_few_frames(JobLog& log, const Combination& combination);

}  // namespace cairn
