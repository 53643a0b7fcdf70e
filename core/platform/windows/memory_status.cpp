#include <algorithm>

#include "core/platform/memory.hpp"
#include "core/platform/windows/win32.hpp"

namespace cairn::platform {

MemoryStatus memory_status() {
  MEMORYSTATUSEX system{};
  system.dwLength = sizeof system;
  GlobalMemoryStatusEx(&system);
  // Windows promises no more than it can back, so that too is a limit. It includes any set for this process.
  return {static_cast<std::int64_t>(system.ullTotalPhys),
          static_cast<std::int64_t>(std::min(system.ullAvailPhys, system.ullAvailPageFile))};
}

}  // namespace cairn::platform
