#include "core/platform/priority.hpp"

#include "core/platform/windows/win32.hpp"

namespace cairn::platform {

/// Threads do not inherit this on Windows, which instead favours the one that a window's input wakes.
void give_way_to_other_threads() {
  SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
}

}  // namespace cairn::platform
