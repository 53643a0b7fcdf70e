#include "core/platform/file_lock.hpp"

#include "core/platform/windows/win32.hpp"

namespace cairn::platform {

std::optional<File> try_lock(const std::filesystem::path& path) {
  File file = open_file(path, GENERIC_READ, kShareAll, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL);
  // A byte far past its end, so that a backup can still read the file.
  OVERLAPPED place{};
  place.OffsetHigh = 1;
  if (LockFileEx(handle_of(file), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) == 0)
    return std::nullopt;
  return file;
}

}  // namespace cairn::platform
