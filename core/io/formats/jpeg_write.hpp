#pragma once

#include "core/io/formats/formats.hpp"

namespace cairn::io {

void write_jpeg(OutputFile& file, const SaveJob& job);

}  // namespace cairn::io
