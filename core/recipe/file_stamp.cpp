#include "core/recipe/file_stamp.hpp"

#include <chrono>

#include "core/platform/files.hpp"

namespace cairn {

FileStamp FileStamp::of(const std::filesystem::path& path) {
  // GCC's std::filesystem knows only whole seconds on Windows.
  const std::optional<platform::File::Status> status = platform::status_of(path);
  if (!status || !status->regular) return {static_cast<std::uintmax_t>(-1), {}};
  const std::chrono::sys_time<std::chrono::nanoseconds> modified{
      std::chrono::nanoseconds(status->modified_ns)};
  return {static_cast<std::uintmax_t>(status->size), std::chrono::file_clock::from_sys(modified)};
}

}  // namespace cairn
