#include "core/platform/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string>
#include <system_error>

#include "core/platform/linux/throw_errno.hpp"
#include "core/platform/pending_names.hpp"

namespace cairn::platform {
namespace {

// Pending files take numbered names, so abandoned ones are found without listing a large folder.
constexpr int kSlots = 4096;
constexpr int kSlotsAlwaysSwept = 64;

std::filesystem::path slot_path(const std::filesystem::path& folder, int slot) {
  return folder / (".cairn-" + std::to_string(slot) + ".part");
}

bool still_named(const File& file, const std::filesystem::path& path) {
  struct stat opened = {};
  struct stat named = {};
  return fstat(file.descriptor(), &opened) == 0 && lstat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

void remove_if_abandoned(const std::filesystem::path& path) {
  constexpr int kFlags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  // NFS locks only what is open for writing, while gvfs refuses to open it so.
  File file(open(path.c_str(), O_RDWR | kFlags));
  if (file.descriptor() < 0 && errno == EOPNOTSUPP) file = File(open(path.c_str(), O_RDONLY | kFlags));
  if (file.descriptor() < 0) return;
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0 && still_named(file, path)) unlink(path.c_str());
}

/// False if the name is another's.
bool create_locked(const std::filesystem::path& path, File& created) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno == EEXIST) return false;
  if (descriptor < 0) throw_errno();
  File file(descriptor);
  // Until it is locked, another save may take the new file for an abandoned one.
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  if (!still_named(file, path)) return false;
  created = std::move(file);
  return true;
}

void rename_without_replacing(const char* from, const char* to) {
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return;
  if (errno != EINVAL && errno != ENOSYS) throw_errno();
  // Network file systems lack that flag but have hard links, which never replace either.
  if (link(from, to) == 0) {
    unlink(from);
    return;
  }
  // With neither, claim the name first.
  const File claim(open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (claim.descriptor() < 0) throw_errno();
  if (rename(from, to) == 0) return;
  const int code = errno;
  unlink(to);
  throw_errno(code);
}

File::Status status_from(const struct stat& facts) {
  const auto modified =
      static_cast<std::uint64_t>(facts.st_mtim.tv_sec) * 1'000'000'000 + facts.st_mtim.tv_nsec;
  return {S_ISREG(facts.st_mode), S_ISDIR(facts.st_mode), facts.st_size, static_cast<std::int64_t>(modified)};
}

}  // namespace

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::open_for_reading(const std::filesystem::path& path) {
  int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  // A file server holds a lease on it, and gives that up for one who waits.
  if (descriptor < 0 && errno == EWOULDBLOCK) descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_errno();
  return File(descriptor);
}

File File::duplicate() const {
  const int descriptor = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0) throw_errno();
  return File(descriptor);
}

File::Status File::status() const {
  struct stat facts = {};
  if (fstat(descriptor_, &facts) != 0) throw_errno();
  return status_from(facts);
}

std::size_t File::read_at(std::int64_t offset, std::span<std::byte> bytes) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count =
        pread(descriptor_, bytes.data() + done, bytes.size() - done, offset + static_cast<off_t>(done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_errno();
    if (count > 0) done += count;
  }
  return done;
}

void File::write_at(std::int64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw_errno(count == 0 ? ENOSPC : errno);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

std::filesystem::path File::alias() const {
  const std::string name = "/proc/self/fd/" + std::to_string(descriptor_);
  return access(name.c_str(), R_OK) == 0 ? name : "";
}

PendingFile::PendingFile(const std::filesystem::path& folder) {
  for (int slot = 0; slot < kSlotsAlwaysSwept; ++slot) remove_if_abandoned(slot_path(folder, slot));
  for (int slot = 0; slot < kSlots; ++slot) {
    std::filesystem::path path = slot_path(folder, slot);
    if (slot >= kSlotsAlwaysSwept) remove_if_abandoned(path);
    if (!add_pending_name(path, [&] { return create_locked(path, file_); })) continue;
    path_ = std::move(path);
    return;
  }
  throw_errno(EMFILE);
}

PendingFile::~PendingFile() {
  if (!path_.empty()) remove_pending_file(path_);
}

void PendingFile::start_sync(std::int64_t offset, std::int64_t size) const {
  sync_file_range(file_.descriptor(), offset, size, SYNC_FILE_RANGE_WRITE);
}

void PendingFile::publish(const std::filesystem::path& name, bool replace) {
  struct stat old = {};
  if (replace && stat(name.c_str(), &old) == 0) fchmod(file_.descriptor(), old.st_mode & 0777);
  if (fsync(file_.descriptor()) != 0 && errno != EINVAL) throw_errno();
  const File folder(open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  publish_pending_name(path_, [&] {
    if (!replace) return rename_without_replacing(path_.c_str(), name.c_str());
    if (rename(path_.c_str(), name.c_str()) != 0) throw_errno();
  });
  path_.clear();
  // The file is complete and in place, so a folder that cannot be synced is no reason to fail.
  if (folder.descriptor() >= 0) fsync(folder.descriptor());
}

std::optional<File::Status> status_of(const std::filesystem::path& path) {
  struct stat facts = {};
  return stat(path.c_str(), &facts) == 0 ? std::optional(status_from(facts)) : std::nullopt;
}

bool is_writable(const std::filesystem::path& path) {
  return access(path.c_str(), W_OK) == 0;
}

bool is_being_written(const std::filesystem::path& path) {
  const File file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  // A writer that comes during the lease sends a signal, and the usual one would end the program.
  return fcntl(file.descriptor(), F_SETSIG, SIGURG) == 0 &&
         fcntl(file.descriptor(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

}  // namespace cairn::platform
