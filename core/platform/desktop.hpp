#pragma once

#include <filesystem>
#include <string>
#include <vector>

// How the user starts programs here, and where their settings belong.
namespace cairn::platform {

/// What follows the program's name. On Windows, whose shells leave that to programs, wildcards are expanded.
std::vector<std::string> program_arguments(int count, char** arguments);

enum class Shell { posix, powershell };
Shell usual_shell();

bool has_display();

/// Where the window keeps what outlasts it. With an empty folder it keeps nothing of that kind.
struct UserFolders {
  /// Preferences.
  std::filesystem::path config = {};
  /// The work in progress, for recovery after a crash.
  std::filesystem::path state = {};
  /// Results that were dragged out.
  std::filesystem::path cache = {};
};
/// Those in the user's profile, which may not exist yet.
UserFolders user_folders();

}  // namespace cairn::platform
