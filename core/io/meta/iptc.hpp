#pragma once

#include <string>
#include <string_view>

// IPTC's Information Interchange Model: the captions and keywords that photo editors kept before XMP.
namespace cairn::io {

inline constexpr std::string_view kPhotoshopPrefix{"Photoshop 3.0\0", 14};

/// JPEG holds the records in one of a run of Photoshop's resources.
std::string iptc_in_resources(std::string_view resources);
std::string iptc_as_resource(std::string_view records);

std::string iptc_without_location(std::string_view records);

}  // namespace cairn::io
