#include "core/platform/windows/win32.hpp"

#include <atomic>

namespace cairn::platform {
namespace {

std::errc meaning_of(DWORD code) {
  using enum std::errc;
  switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_NOT_READY:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: return no_such_file_or_directory;
    case ERROR_DIRECTORY: return not_a_directory;
    case ERROR_ACCESS_DENIED: return permission_denied;
    case ERROR_WRITE_PROTECT: return read_only_file_system;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return device_or_resource_busy;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return file_exists;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return no_space_on_device;
    case ERROR_FILE_TOO_LARGE: return file_too_large;
    case ERROR_FILENAME_EXCED_RANGE: return filename_too_long;
    case ERROR_INVALID_NAME: return illegal_byte_sequence;
    case ERROR_TOO_MANY_OPEN_FILES: return too_many_files_open;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_NO_SYSTEM_RESOURCES: return not_enough_memory;
    default: return io_error;
  }
}

}  // namespace

std::error_code error_of(DWORD code) {
  return std::make_error_code(meaning_of(code));
}

File create_unique(const std::filesystem::path& folder, const char* extension, DWORD flags,
                   std::filesystem::path& name) {
  static std::atomic<int> made = 0;
  for (;;) {
    name = folder /
           (".cairn-" + std::to_string(GetCurrentProcessId()) + "-" + std::to_string(++made) + extension);
    File file = open_file(name, GENERIC_READ | GENERIC_WRITE | DELETE, kShareAll, CREATE_NEW, flags);
    if (file.descriptor() >= 0) return file;
    if (GetLastError() != ERROR_FILE_EXISTS) throw_last_error();
  }
}

std::filesystem::path path_in_environment(const wchar_t* variable) {
  return text_from([&](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(variable, text, size); });
}

std::filesystem::path without_literal_prefix(const std::filesystem::path& path) {
  const std::wstring& text = path.native();
  if (text.starts_with(LR"(\\?\UNC\)")) return L"\\" + text.substr(7);
  return text.starts_with(LR"(\\?\)") ? text.substr(4) : text;
}

}  // namespace cairn::platform
