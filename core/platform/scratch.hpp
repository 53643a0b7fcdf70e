#pragma once

#include "core/platform/files.hpp"

namespace cairn::platform {

/// TMPDIR if it is set. Else the user's temporary folder on Windows, and /var/tmp on Linux, where /tmp is
/// often memory itself.
std::filesystem::path scratch_folder();

/// A file that goes when it is closed or the process ends in any way.
File open_scratch_file();

/// Makes the file `size` bytes long and claims the disk space now. Throws std::system_error.
void claim_space(const File& file, std::int64_t size);

/// How many files this process may have open.
std::int64_t open_file_limit();

}  // namespace cairn::platform
