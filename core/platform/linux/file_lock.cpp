#include "core/platform/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

namespace cairn::platform {

std::optional<File> try_lock(const std::filesystem::path& path) {
  File file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (file.descriptor() < 0 || flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) return std::nullopt;
  return file;
}

}  // namespace cairn::platform
