#include "core/platform/pending_names.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

namespace cairn::platform {
namespace {

struct PendingNames {
  /// Recursive, as the thread that holds it may be the one that has to end the process.
  std::recursive_mutex mutex;
  std::vector<std::filesystem::path> names;
  int published = 0;
};

/// Never destroyed, as a signal may come while the process ends.
PendingNames& pending_names() {
  alignas(PendingNames) static std::byte room[sizeof(PendingNames)];
  static auto* const only = new (room) PendingNames;
  return *only;
}

}  // namespace

bool add_pending_name(const std::filesystem::path& name, const std::function<bool()>& make) {
  auto& [mutex, names, published] = pending_names();
  const std::scoped_lock lock(mutex);
  // Nothing may fail once the file is there.
  std::filesystem::path copy = name;
  names.reserve(names.size() + 1);
  if (!make()) return false;
  names.push_back(std::move(copy));
  return true;
}

void publish_pending_name(const std::filesystem::path& name, const std::function<void()>& rename) {
  auto& [mutex, names, published] = pending_names();
  const std::scoped_lock lock(mutex);
  rename();
  std::erase(names, name);
  ++published;
}

void remove_pending_file(const std::filesystem::path& name) {
  auto& [mutex, names, published] = pending_names();
  const std::scoped_lock lock(mutex);
  std::error_code gone;
  std::filesystem::remove(name, gone);
  std::erase(names, name);
}

int remove_pending_files_for_exit() {
  auto& [mutex, names, published] = pending_names();
  mutex.lock();
  std::error_code gone;
  for (const std::filesystem::path& name : names) std::filesystem::remove(name, gone);
  return published;
}

}  // namespace cairn::platform
