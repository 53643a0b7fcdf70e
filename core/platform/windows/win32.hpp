#pragma once

#include <windows.h>

#include <filesystem>
#include <string>
#include <system_error>

#include "core/platform/files.hpp"

// What the Windows half's files share.
namespace cairn::platform {

/// As the errno of the same meaning, since that is what callers tell apart.
std::error_code error_of(DWORD code);

[[noreturn]] inline void throw_last_error(DWORD code = GetLastError()) {
  throw std::system_error(error_of(code));
}

/// Windows promises that a handle fits in 32 bits. The invalid one is -1.
inline HANDLE handle_of(const File& file) {
  return LongToHandle(file.descriptor());  // NOLINT(performance-no-int-to-ptr)
}

/// As on Linux, others may then still write, rename and remove the file.
inline constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

/// The result's descriptor is negative on failure, and GetLastError() says why.
inline File open_file(const std::filesystem::path& path, DWORD access, DWORD sharing, DWORD creation,
                      DWORD flags) {
  return File(HandleToLong(CreateFileW(path.c_str(), access, sharing, nullptr, creation, flags, nullptr)));
}

/// Works for folders too, and on a file that another program keeps to itself.
inline File open_for_status(const std::filesystem::path& path) {
  return open_file(path, FILE_READ_ATTRIBUTES, kShareAll, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

/// Makes a new file in the folder, whose path is left in `name`.
File create_unique(const std::filesystem::path& folder, const char* extension, DWORD flags,
                   std::filesystem::path& name);

/// For calls that fill a buffer, or return the size that they need. Empty on failure.
template <class Fill>
std::wstring text_from(const Fill& fill) {
  std::wstring text(MAX_PATH, L'\0');
  for (;;) {
    const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
    const bool fitted = length < text.size();
    text.resize(fitted ? length : length + 1);
    if (fitted) return text;
  }
}

std::filesystem::path path_in_environment(const wchar_t* variable);

/// \\?\C:\a as C:\a, and \\?\UNC\server\a as \\server\a.
std::filesystem::path without_literal_prefix(const std::filesystem::path& path);

}  // namespace cairn::platform
