#pragma once

#include <optional>

namespace cairn::platform {

/// Under a limit on the address space (ulimit -v), keeps threads from reserving 64 MB of it each, and returns
/// how many threads it has room for. Call it before any thread starts.
std::optional<int> fit_threads_to_address_space();

}  // namespace cairn::platform
