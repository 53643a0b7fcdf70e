#include "core/platform/paths.hpp"

#include "core/platform/windows/win32.hpp"

namespace cairn::platform {
namespace {

namespace fs = std::filesystem;

bool is_on_share(const fs::path& path) {
  const std::wstring& text = path.native();
  return text.size() > 2 && text.find_first_not_of(L"/\\") == 2;
}

/// "C:" or "\\server\share", of a path that is absolute and normal.
std::wstring drive_of(const fs::path& path) {
  const std::wstring& text = path.native();
  return is_on_share(path) ? text.substr(0, text.find(L'\\', text.find(L'\\', 2) + 1)) : text.substr(0, 2);
}

}  // namespace

fs::path path_spelt(std::string_view text) {
  const auto size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its size is given.
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

fs::path absolute_path(const fs::path& path) {
  const std::wstring whole = text_from(
      [&](wchar_t* text, DWORD size) { return GetFullPathNameW(path.c_str(), size, text, nullptr); });
  return whole.empty() ? path : without_literal_prefix(whole);
}

fs::path normal_path(const fs::path& path) {
  return is_on_share(path) ? absolute_path(path) : path.lexically_normal().make_preferred();
}

fs::path real_path(const fs::path& path) {
  fs::path whole = absolute_path(path);
  if (fs::path real = open_for_status(whole).alias(); !real.empty()) return real;
  if (!whole.has_relative_path() || whole.native() == drive_of(whole)) return whole;
  return real_path(whole.parent_path()) / whole.filename();
}

fs::path relative_path(const fs::path& path, const fs::path& from) {
  const std::wstring drive = drive_of(path);
  if (lstrcmpiW(drive.c_str(), drive_of(from).c_str()) != 0) return path;
  const auto on_drive = [&](const fs::path& whole) {
    return fs::path("C:/") / whole.native().substr(drive.size());
  };
  return on_drive(path).lexically_relative(on_drive(from));
}

fs::path path_from(const fs::path& folder, const fs::path& path) {
  return is_on_share(path) ? path : folder / path;
}

fs::path path_of_address(std::string_view host, std::string_view path) {
  if (!host.empty() && host != "localhost")
    return normal_path(path_spelt("//" + std::string(host).append(path)));
  const bool has_drive = path.size() > 2 && path[2] == ':';
  return normal_path(path_spelt(path.substr(has_drive ? 1 : 0)));
}

std::vector<FolderEntry> list_folder(const fs::path& folder, std::error_code& error) {
  std::vector<FolderEntry> entries;
  WIN32_FIND_DATAW found{};
  HANDLE search = FindFirstFileW((folder / "*").c_str(), &found);
  for (bool more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileW(search, &found) != 0) {
    if (found.cFileName[0] == L'.' || (found.dwFileAttributes & FILE_ATTRIBUTE_HIDDEN) != 0) continue;
    entries.push_back({folder / found.cFileName, (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0});
  }
  const DWORD code = GetLastError();
  error = code == ERROR_NO_MORE_FILES || code == ERROR_FILE_NOT_FOUND ? std::error_code() : error_of(code);
  FindClose(search);
  return entries;
}

}  // namespace cairn::platform
