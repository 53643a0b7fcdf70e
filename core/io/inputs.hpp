#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace cairn {

/// Orders names as people count: "2.tif" before "10.tif", letter case aside.
bool natural_less(std::string_view left, std::string_view right);
bool in_natural_order(const std::filesystem::path& left, const std::filesystem::path& right);

/// Whether the name ends as an image's does, in a format that Cairn reads or refuses by name.
bool has_image_extension(const std::filesystem::path& path);

/// Replaces each folder by its images in natural order, passing over other files, hidden files and
/// subfolders. Anything else stays where it is. Throws FileError for a folder with no images.
std::vector<std::filesystem::path> expand_inputs(std::span<const std::filesystem::path> inputs);

}  // namespace cairn
