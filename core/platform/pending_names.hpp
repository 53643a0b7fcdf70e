#pragma once

#include <filesystem>
#include <functional>

// The names of the process's unfinished files, so that it can remove them when it has to end at once.
namespace cairn::platform {

/// Runs `make`, and remembers the name if that says it made the file.
bool add_pending_name(const std::filesystem::path& name, const std::function<bool()>& make);

/// Runs `finish`, which renames or removes the file, and forgets the name unless that throws.
void drop_pending_name(const std::filesystem::path& name, const std::function<void()>& finish);

/// Removes the files, and makes the functions above wait for ever. It allocates nothing.
void remove_pending_files_for_exit();

}  // namespace cairn::platform
