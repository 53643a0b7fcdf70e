#pragma once

#include <filesystem>

#include "core/io/reader.hpp"

// What other programs' masters mean by their numbers.

namespace cairn {

/// Whether a file's numbers are on the scale that Cairn gives RAW data, whose black level is taken off.
bool is_on_raw_scale(const Metadata& metadata);

/// Makes the full scale of a float dark or bias, which `file` describes, one that goes with the decoded
/// light's. Throws FileError if its units cannot be told.
void adopt_units(Image& master, const FileInfo& file, const std::filesystem::path& path, const Image& light);

/// Whether another program's header says that the flat has already lost its bias.
bool says_it_is_corrected(const Metadata& flat);

/// Of an even scatter of the samples that are there; NaN if there are none.
double typical_sample(const Image& image);

}  // namespace cairn
