#include "core/platform/files.hpp"

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

#include "core/platform/paths.hpp"
#include "core/platform/pending_names.hpp"
#include "core/platform/windows/win32.hpp"

namespace cairn::platform {
namespace {

/// A call takes a 32-bit count, and network drives refuse much less.
constexpr std::size_t kLargestTransfer = std::size_t{16} << 20;

OVERLAPPED at_offset(std::int64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

std::int64_t joined(DWORD high, DWORD low) {
  return static_cast<std::int64_t>(std::uint64_t{high} << 32 | low);
}

bool remove_when_closed(const File& file, bool removed) {
  FILE_DISPOSITION_INFO fate{static_cast<BOOLEAN>(removed)};
  return SetFileInformationByHandle(handle_of(file), FileDispositionInfo, &fate, sizeof fate) != 0;
}

/// Returns the error, or 0.
DWORD rename_once(const File& file, const std::wstring& name, bool replace) {
  // With the second flag, a program that reads the old file keeps it, as on Linux. Only NTFS knows that.
  constexpr auto kRenameWithFlags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  constexpr DWORD kReplaceAsPosixDoes = 0x1 | 0x2;
  const auto size = static_cast<DWORD>(sizeof(FILE_RENAME_INFO) + name.size() * sizeof(wchar_t));
  std::vector<std::byte> room(size);
  auto* const order = reinterpret_cast<FILE_RENAME_INFO*>(room.data());
  order->FileNameLength = static_cast<DWORD>(name.size() * sizeof(wchar_t));
  std::memcpy(room.data() + offsetof(FILE_RENAME_INFO, FileName), name.data(), order->FileNameLength);
  if (replace) {
    std::memcpy(order, &kReplaceAsPosixDoes, sizeof kReplaceAsPosixDoes);
    if (SetFileInformationByHandle(handle_of(file), kRenameWithFlags, order, size) != 0) return 0;
  }
  order->ReplaceIfExists = static_cast<BOOLEAN>(replace);
  return SetFileInformationByHandle(handle_of(file), FileRenameInfo, order, size) != 0 ? 0 : GetLastError();
}

/// Virus scanners and thumbnailers hold a file for a moment.
void rename_patiently(const File& file, const std::filesystem::path& name, bool replace) {
  constexpr int kTries = 20;
  constexpr DWORD kPauseMilliseconds = 50;
  for (int tries = 0; tries < kTries; ++tries) {
    const DWORD code = rename_once(file, absolute_path(name).native(), replace);
    if (code == 0) return;
    const bool held = code == ERROR_SHARING_VIOLATION || (code == ERROR_ACCESS_DENIED && status_of(name));
    if (!held) throw_last_error(code);
    Sleep(kPauseMilliseconds);
  }
  throw_last_error(ERROR_SHARING_VIOLATION);
}

}  // namespace

File::~File() {
  if (descriptor_ >= 0) CloseHandle(handle_of(*this));
}

File File::open_for_reading(const std::filesystem::path& path) {
  File file = open_file(path, GENERIC_READ, kShareAll, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  // No file can have a name that Windows does not allow.
  if (file.descriptor() < 0)
    throw_last_error(GetLastError() == ERROR_INVALID_NAME ? ERROR_FILE_NOT_FOUND : GetLastError());
  return file;
}

File File::duplicate() const {
  HANDLE copy = nullptr;
  HANDLE process = GetCurrentProcess();
  if (DuplicateHandle(process, handle_of(*this), process, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS) == 0)
    throw_last_error();
  return File(HandleToLong(copy));
}

File::Status File::status() const {
  if (GetFileType(handle_of(*this)) != FILE_TYPE_DISK) return {};
  BY_HANDLE_FILE_INFORMATION facts{};
  if (GetFileInformationByHandle(handle_of(*this), &facts) == 0) throw_last_error();
  // Windows counts tenths of microseconds from 1601.
  constexpr std::uint64_t kUnixEpoch = 116'444'736'000'000'000;
  const std::uint64_t ticks =
      joined(facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime);
  const bool folder = (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return {!folder, folder, joined(facts.nFileSizeHigh, facts.nFileSizeLow),
          static_cast<std::int64_t>((ticks - kUnixEpoch) * 100)};
}

std::size_t File::read_at(std::int64_t offset, std::span<std::byte> bytes) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    OVERLAPPED place = at_offset(offset + static_cast<std::int64_t>(done));
    const auto wanted = static_cast<DWORD>(std::min(bytes.size() - done, kLargestTransfer));
    DWORD count = 0;
    if (ReadFile(handle_of(*this), bytes.data() + done, wanted, &count, &place) == 0 &&
        GetLastError() != ERROR_HANDLE_EOF)
      throw_last_error();
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::write_at(std::int64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    OVERLAPPED place = at_offset(offset);
    const auto wanted = static_cast<DWORD>(std::min(bytes.size(), kLargestTransfer));
    DWORD count = 0;
    if (WriteFile(handle_of(*this), bytes.data(), wanted, &count, &place) == 0) throw_last_error();
    if (count == 0) throw_last_error(ERROR_DISK_FULL);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

std::filesystem::path File::alias() const {
  return without_literal_prefix(text_from(
      [&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(handle_of(*this), text, size, 0); }));
}

PendingFile::PendingFile(const std::filesystem::path& folder) {
  file_ = create_unique(folder, ".part", FILE_ATTRIBUTE_NORMAL, path_);
  remove_when_closed(file_, true);
  add_pending_name(path_, [] { return true; });
}

PendingFile::~PendingFile() {
  file_ = File();
  if (!path_.empty()) remove_pending_file(path_);
}

/// Windows writes behind by itself.
void PendingFile::start_sync(std::int64_t /*offset*/, std::int64_t /*size*/) const {}

void PendingFile::publish(const std::filesystem::path& name, bool replace) {
  if (FlushFileBuffers(handle_of(file_)) == 0 && GetLastError() != ERROR_INVALID_FUNCTION) throw_last_error();
  publish_pending_name(path_, [&] {
    if (!remove_when_closed(file_, false)) throw_last_error();
    rename_patiently(file_, name, replace);
  });
  path_.clear();
  // Few programs can open a file while it is open for writing.
  file_ = File();
}

std::optional<File::Status> status_of(const std::filesystem::path& path) {
  const File file = open_for_status(path);
  try {
    return file.descriptor() >= 0 ? std::optional(file.status()) : std::nullopt;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

bool is_writable(const std::filesystem::path& path) {
  // On a folder, this is the right to add files. A file that is only in use is not protected.
  const File file = open_file(path, FILE_WRITE_DATA, kShareAll, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  return file.descriptor() >= 0 || GetLastError() == ERROR_SHARING_VIOLATION;
}

bool is_being_written(const std::filesystem::path& path) {
  const File file = open_file(path, GENERIC_READ, kShareAll & ~FILE_SHARE_WRITE, OPEN_EXISTING, 0);
  return file.descriptor() < 0 && GetLastError() == ERROR_SHARING_VIOLATION;
}

}  // namespace cairn::platform

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" std::FILE* __real_fopen(const char* name, const char* mode);

/// cfitsio opens by name. The C library's fopen cannot open a scratch file, and would keep others from
/// replacing an input.
extern "C" std::FILE* __wrap_fopen(const char* name, const char* mode) {
  if (std::strcmp(mode, "rb") != 0) return __real_fopen(name, mode);
  HANDLE file = CreateFileW(std::filesystem::path(name).c_str(), GENERIC_READ, cairn::platform::kShareAll,
                            nullptr, OPEN_EXISTING, 0, nullptr);
  if (file == INVALID_HANDLE_VALUE) return nullptr;
  return _fdopen(_open_osfhandle(reinterpret_cast<std::intptr_t>(file), _O_RDONLY), mode);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
