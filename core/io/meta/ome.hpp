#pragma once

#include <pugixml.hpp>

#include "core/io/meta/hyperstack.hpp"

// One OME-XML document.
namespace cairn::io {

/// Children by name, under any namespace prefix.
std::vector<pugi::xml_node> ome_children(const pugi::xml_node& parent, std::string_view name);

/// A series' Pixels element. Hyperstack::files holds the names as they are written, with an empty one for
/// planes that name no file.
Hyperstack read_ome_pixels(const pugi::xml_node& pixels, int samples_per_page, const SourceFile& file);

}  // namespace cairn::io
