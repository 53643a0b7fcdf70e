#include "core/platform/file_lock.hpp"

#include "core/platform/windows/win32.hpp"

namespace cairn::platform {

std::optional<File> try_lock(const std::filesystem::path& path) {
  File file =
      open_file(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_DELETE, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL);
  if (file.descriptor() < 0) return std::nullopt;
  return file;
}

}  // namespace cairn::platform
