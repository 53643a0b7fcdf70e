#include <algorithm>

#include "core/platform/memory.hpp"
#include "core/platform/windows/win32.hpp"

namespace cairn::platform {

KeptBytes& kept_by_thread() {
  // MinGW frees a thread_local before its destructor runs.
  static const DWORD slot = FlsAlloc([](void* kept) { delete static_cast<KeptBytes*>(kept); });
  if (FlsGetValue(slot) == nullptr && FlsSetValue(slot, new KeptBytes) == 0) throw std::bad_alloc();
  return *static_cast<KeptBytes*>(FlsGetValue(slot));
}

MemoryStatus memory_status() {
  MEMORYSTATUSEX system{};
  system.dwLength = sizeof system;
  GlobalMemoryStatusEx(&system);
  // Windows promises no more than it can back, so that too is a limit. It includes any set for this process.
  return {static_cast<std::int64_t>(system.ullTotalPhys),
          static_cast<std::int64_t>(std::min(system.ullAvailPhys, system.ullAvailPageFile))};
}

}  // namespace cairn::platform
