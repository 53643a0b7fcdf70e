#pragma once

#include <optional>

#include "core/platform/files.hpp"

namespace cairn::platform {

/// Locks a file, made if need be, until the result is closed or the process ends, however it ends. Nothing if
/// another holder has it, or it cannot be opened.
std::optional<File> try_lock(const std::filesystem::path& path);

}  // namespace cairn::platform
