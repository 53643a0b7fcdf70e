#pragma once

#include "core/catalog/header.hpp"

// Microscopes that save each slice as a file number them, as in "cell_t002_z014.tif".

namespace cairn {

/// The path without its slice's number, which the slices of one volume share. Nothing if it has none.
std::optional<std::string> volume_named_by(const std::filesystem::path& path);

/// Whether these are several slices of one volume.
bool name_one_volume(const Paths& files);

}  // namespace cairn
