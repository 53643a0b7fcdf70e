#pragma once

#include <array>
#include <string_view>

#include "core/engine/recipe_file.hpp"

// What the writing and the reading of recipes share. docs/recipes.md describes the layout.

namespace cairn {

inline constexpr std::string_view kRecipeFormat = "cairn-recipe";

// In each enum's order.
inline constexpr std::array<std::string_view, 2> kJobWords{"stack", "each"};
inline constexpr std::array<std::string_view, 3> kAlongWords{"auto", "z", "t"};
inline constexpr std::array<std::string_view, 6> kDebayerWords{"auto", "none", "RGGB",
                                                               "BGGR", "GRBG", "GBRG"};
inline constexpr std::array<std::string_view, 3> kDepthWords{"8", "16", "32f"};

template <class Enum, std::size_t kCount>
std::string word_for(Enum value, const std::array<std::string_view, kCount>& words) {
  return std::string(words.at(static_cast<std::size_t>(value)));
}

/// Whether the text opens a JSON object, after any byte-order mark.
bool starts_as_recipe(std::string_view text);
[[noreturn]] void refuse_broken(const std::filesystem::path& file, const std::string& fault);

/// recipe_to_text() on one line, for an image to carry.
std::string recipe_to_line(const StoredRecipe& stored, const std::filesystem::path& file);

}  // namespace cairn
