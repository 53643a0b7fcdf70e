#include "core/platform/desktop.hpp"

#include <cstdlib>
#include <string_view>

#include "core/platform/paths.hpp"

namespace cairn::platform {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Not QStandardPaths, which loses bytes that are not UTF-8.
std::filesystem::path user_folder(const char* variable, const char* under_home) {
  std::filesystem::path folder = environment(variable);
  if (!folder.is_absolute()) folder = std::filesystem::path(environment("HOME")) / under_home;
  return tidy_path(folder / "cairn");
}

}  // namespace

std::vector<std::string> program_arguments(int count, char** arguments) {
  return {arguments + 1, arguments + count};
}

Shell usual_shell() {
  return Shell::posix;
}

bool has_display() {
  return !environment("DISPLAY").empty() || !environment("WAYLAND_DISPLAY").empty() ||
         !environment("QT_QPA_PLATFORM").empty();
}

UserFolders user_folders() {
  return {user_folder("XDG_CONFIG_HOME", ".config"), user_folder("XDG_STATE_HOME", ".local/state"),
          user_folder("XDG_CACHE_HOME", ".cache")};
}

}  // namespace cairn::platform
