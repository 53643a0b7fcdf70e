#include "core/platform/address_space.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>

#include "core/platform/memory.hpp"

namespace cairn::platform {

std::optional<int> fit_threads_to_address_space() {
  // A stack takes 4 MB, and stacks should leave most of the space to images.
  constexpr std::int64_t kSpaceForEachThread = 32 << 20;
  constexpr std::int64_t kMostThreads = 1 << 16;
  rlimit space{};
  if (getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur == RLIM_INFINITY) return std::nullopt;
  mallopt(M_ARENA_MAX, 1);
  return static_cast<int>(
      std::clamp<std::int64_t>(memory_status().available / kSpaceForEachThread, 1, kMostThreads));
}

}  // namespace cairn::platform
