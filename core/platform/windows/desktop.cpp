#include "core/platform/desktop.hpp"

#include "core/platform/paths.hpp"
#include "core/platform/windows/win32.hpp"

// These need windows.h first.
#include <shellapi.h>
#include <shlwapi.h>

namespace cairn::platform {
namespace {

/// The files that match, in the order of their names. Wildcards may stand in folders' names too.
std::vector<std::filesystem::path> files_matching(const std::filesystem::path& pattern) {
  // The question mark of \\?\ is none.
  if (without_literal_prefix(pattern).native().find_first_of(L"*?") == std::wstring::npos) return {pattern};
  std::vector<std::filesystem::path> found;
  for (const std::filesystem::path& folder : files_matching(pattern.parent_path())) {
    std::error_code unreadable;
    for (const FolderEntry& entry : list_folder(folder, unreadable)) {
      if (PathMatchSpecW(entry.path.filename().c_str(), pattern.filename().c_str()) != 0)
        found.push_back(entry.path);
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

std::vector<std::string> program_arguments(int count, char** /*arguments*/) {
  wchar_t** const typed = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words;
  for (int index = 1; index < count; ++index) {
    std::vector<std::filesystem::path> meant = files_matching(typed[index]);
    if (meant.empty()) meant.emplace_back(typed[index]);
    for (const std::filesystem::path& word : meant) words.push_back(word.string());
  }
  LocalFree(static_cast<void*>(typed));
  return words;
}

Shell usual_shell() {
  return Shell::powershell;
}

bool has_display() {
  return true;
}

UserFolders user_folders() {
  const std::filesystem::path local = absolute_path(path_in_environment(L"LOCALAPPDATA") / "Cairn");
  return {absolute_path(path_in_environment(L"APPDATA") / "Cairn"), local / "state", local / "cache"};
}

}  // namespace cairn::platform
