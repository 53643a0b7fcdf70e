#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/image/metadata.hpp"

namespace cairn::io {

/// The metadata that formats have no field for, by name: "History", "Recipe", "FullScale", …
using Notes = std::map<std::string, std::string>;

Notes notes_of(const Metadata& metadata);
/// Notes that make no sense are passed over.
void apply_notes(const Notes& notes, Metadata& metadata);

/// An XMP packet with the notes in Cairn's namespace, and with Metadata::xmp_description. Empty without both.
std::string to_xmp(const Notes& notes, const std::string& description = {});
Notes from_xmp(std::string_view packet);
/// What people wrote of the picture, without what editors noted of its pixels.
std::string description_in_xmp(std::string_view packet, bool with_location = true);

inline constexpr double kCentimetresInInch = 2.54;
/// In dots per inch. What makes no sense is passed over.
void set_resolution(Metadata& metadata, double across, double down);

/// "Cairn 0.1.0", for a format's software field.
std::string software_name();
bool written_by_cairn(std::string_view software);

}  // namespace cairn::io
