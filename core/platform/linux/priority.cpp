#include "core/platform/priority.hpp"

#include <sys/resource.h>
#include <unistd.h>

namespace cairn::platform {

void give_way_to_other_threads() {
  constexpr int kSteps = 8;
  // On Linux a thread's id selects that thread alone.
  const auto thread = static_cast<id_t>(gettid());
  setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + kSteps);
}

}  // namespace cairn::platform
