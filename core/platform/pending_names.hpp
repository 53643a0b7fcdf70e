#pragma once

#include <filesystem>
#include <functional>

// The names of the process's unfinished files, so that it can remove them when it has to end at once.
namespace cairn::platform {

/// Runs `make`, and remembers the name if that says it made the file.
bool add_pending_name(const std::filesystem::path& name, const std::function<bool()>& make);

/// Runs `rename`, which gives the file its real name, and forgets this one unless that throws.
void publish_pending_name(const std::filesystem::path& name, const std::function<void()>& rename);

void remove_pending_file(const std::filesystem::path& name);

/// Removes the files, and makes the functions above wait for ever. It allocates nothing. Returns how many
/// files the process has published.
int remove_pending_files_for_exit();

}  // namespace cairn::platform
