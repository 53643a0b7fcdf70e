#pragma once

#include <string_view>

#include "core/io/source_file.hpp"

// Most RAW files start as TIFF files do, so the two are told apart together.
namespace cairn::io {

bool is_camera_raw(std::string_view head, const SourceFile& file);
bool is_plain_tiff(std::string_view head, const SourceFile& file);

}  // namespace cairn::io
