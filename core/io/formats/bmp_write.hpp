#pragma once

#include "core/io/formats/formats.hpp"

namespace cairn::io {

void write_bmp(OutputFile& file, const SaveJob& job);

}  // namespace cairn::io
