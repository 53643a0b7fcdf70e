#pragma once

#include <filesystem>
#include <string_view>

#include "core/io/source_file.hpp"

namespace cairn::io {

struct Format;

/// What the file's bytes say it is. Fails for anything that Cairn does not read, by name if it is known.
const Format& recognise(const SourceFile& file);

/// `extensions` are in lower case, without dots, separated by spaces.
bool has_extension(const std::filesystem::path& path, std::string_view extensions);
bool has_raw_extension(const std::filesystem::path& path);
/// That of a format that Cairn reads, or refuses by name.
bool has_known_extension(const std::filesystem::path& path);

}  // namespace cairn::io
