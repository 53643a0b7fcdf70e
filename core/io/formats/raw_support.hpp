#pragma once

#include <libraw/libraw.h>

#include <optional>
#include <string>

#include "core/io/source_file.hpp"

// LibRaw opens files from cameras that are newer than itself, and guesses. These tell when it does.
namespace cairn::io {

std::string_view decoder_name(LibRaw& raw);

/// Its make and model, unless this LibRaw lists the camera or the file describes itself, as a DNG does.
std::optional<std::string> unknown_camera(const LibRaw& raw);

/// The name of the file's compression, if this LibRaw would give it to the wrong decoder or to none.
std::optional<std::string> unknown_compression(LibRaw& raw, const SourceFile& file);

}  // namespace cairn::io
