#pragma once

#include <filesystem>
#include <string>

namespace cairn {

/// Only a text's letters and digits, in lower case, so that "M 31" and "m_31" compare equal.
std::string bare(std::string_view text);

/// "L", "R", "G", "B", "V", "Ha", "OIII" or "SII" for any spelling of those, such as "H-alpha 7nm". Any other
/// name stays as it is, and one that means no filter becomes empty.
std::string usual_filter_name(std::string_view spelt);

bool same_filter(std::string_view one, std::string_view other);

/// One of those that stands as a word in the file's name or its folder's, as in "M31_Ha_004" or "Red".
std::string filter_in_name(const std::filesystem::path& path);

}  // namespace cairn
