#pragma once

#include "core/runtime/runtime.hpp"

// Numbered pieces of work on a job's threads. Both throw Cancelled, or what a piece threw.
namespace cairn {

void run_in_parallel(JobLog& log, std::size_t count, const std::function<void(std::size_t)>& work);

/// Work on any thread, which returns what is then to be done in order.
using OrderedWork = std::function<std::function<void()>(std::size_t)>;

/// Does as many pieces at once as there are threads and as `room` allows, but at least one.
void run_in_order(JobLog& log, std::size_t count, std::int64_t room, const OrderedWork& work);

}  // namespace cairn
