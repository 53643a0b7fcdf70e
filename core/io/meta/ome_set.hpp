#pragma once

#include <memory>

#include "core/io/meta/hyperstack.hpp"

// OME-TIFF data sets: series of planes, over one file or several, which one XML document describes.
namespace cairn::io {

/// The series that the file was asked for, or else the first that it has planes of. Empty if the description
/// is not OME's. Other files are opened only within this one's folder.
std::optional<Hyperstack> parse_ome(std::string_view description, const SourceFile& file,
                                    int samples_per_page);

/// The first TIFF file that a companion file's description names for that series.
std::filesystem::path first_file_of_companion(const SourceFile& companion);

/// The identity that a description gives its own file; empty if none.
std::string ome_uuid_of(std::string_view description);

}  // namespace cairn::io
