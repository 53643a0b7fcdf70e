#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "core/platform/memory.hpp"

namespace cairn::platform {
namespace {

std::optional<std::int64_t> first_number(const std::filesystem::path& file) {
  std::int64_t value = 0;
  if (std::ifstream(file) >> value) return value;
  return std::nullopt;
}

/// The number after `key` in a file of "key number" lines.
std::optional<std::int64_t> keyed_number(const std::filesystem::path& file, const std::string& key) {
  std::ifstream lines(file);
  std::string name;
  std::int64_t value = 0;
  while (lines >> name >> value) {
    if (name == key) return value;
    lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return std::nullopt;
}

void apply_limit(MemoryStatus& status, std::optional<std::int64_t> limit, std::optional<std::int64_t> used) {
  if (!limit) return;
  status.total = std::min(status.total, *limit);
  status.available = std::clamp<std::int64_t>(*limit - used.value_or(0), 0, status.available);
}

void apply_cgroup_limits(MemoryStatus& status) {
  const std::filesystem::path root = "/sys/fs/cgroup";
  apply_limit(status, first_number(root / "memory/memory.limit_in_bytes"),
              keyed_number(root / "memory/memory.stat", "total_rss"));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    // Any ancestor may hold the limit. File cache is reclaimable, so only anonymous memory counts as used.
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      apply_limit(status, first_number(root / group / "memory.max"),
                  keyed_number(root / group / "memory.stat", "anon"));
      if (!group.has_relative_path()) break;
    }
  }
}

}  // namespace

KeptBytes& kept_by_thread() {
  thread_local KeptBytes kept;
  return kept;
}

MemoryStatus memory_status() {
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  MemoryStatus status;
  status.total = sysconf(_SC_PHYS_PAGES) * page;
  status.available = keyed_number("/proc/meminfo", "MemAvailable:").value_or(status.total / 1024) * 1024;
  apply_cgroup_limits(status);
  rlimit space{};
  if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) {
    apply_limit(status, static_cast<std::int64_t>(space.rlim_cur),
                first_number("/proc/self/statm").value_or(0) * page);
  }
  return status;
}

}  // namespace cairn::platform
