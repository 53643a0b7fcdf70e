#include "core/platform/scratch.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <limits>
#include <string>
#include <system_error>

#include "core/platform/linux/throw_errno.hpp"

namespace cairn::platform {

std::filesystem::path scratch_folder() {
  const char* named = std::getenv("TMPDIR");
  if (named != nullptr && *named != '\0') return named;
  return is_writable("/var/tmp") ? "/var/tmp" : "/tmp";
}

File open_scratch_file() {
  const std::filesystem::path folder = scratch_folder();
  int descriptor = open(folder.c_str(), O_RDWR | O_TMPFILE | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor >= 0) return File(descriptor);
  // Some file systems cannot make a file without a name.
  std::string name = folder / ".cairn-scratch-XXXXXX";
  descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) throw_errno(errno);
  unlink(name.c_str());
  return File(descriptor);
}

void claim_space(const File& file, std::int64_t size) {
  const std::int64_t held = file.status().size;
  if (size <= held) return;
  // Asking first spares other programs a disk that is full for a moment.
  struct statvfs disk = {};
  if (fstatvfs(file.descriptor(), &disk) == 0 && disk.f_blocks > 0 &&
      static_cast<std::uint64_t>(size - held) > std::uint64_t{disk.f_bavail} * disk.f_frsize) {
    throw_errno(ENOSPC);
  }
  // Going beyond this limit would raise a signal instead of an error.
  rlimit largest{};
  if (getrlimit(RLIMIT_FSIZE, &largest) == 0 && static_cast<rlim_t>(size) > largest.rlim_cur)
    throw_errno(EFBIG);
  if (const int code = posix_fallocate(file.descriptor(), held, size - held); code != 0) throw_errno(code);
}

std::int64_t open_file_limit() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return 0;
  return static_cast<std::int64_t>(std::min<rlim_t>(files.rlim_cur, std::numeric_limits<int>::max()));
}

}  // namespace cairn::platform
