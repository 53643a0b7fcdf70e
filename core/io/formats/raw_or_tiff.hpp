#pragma once

#include <string_view>

#include "core/io/source_file.hpp"

// Most RAW files start as TIFF files do, so the two are told apart together.
namespace cairn::io {

bool has_raw_magic(std::string_view head);
bool is_raw_in_tiff(const SourceFile& file);

}  // namespace cairn::io
