#pragma once

#include <array>
#include <string_view>

#include "core/recipe/options.hpp"
#include "core/recipe/recipe_file.hpp"

// What the writing and the reading of recipes share. docs/recipes.md describes the layout.

namespace cairn {

inline constexpr std::string_view kRecipeFormat = "cairn-recipe";

/// The object that holds an option.
inline const char* section_of(const Option& option) {
  if (option.value.form == Value::Form::files) return "calibration";
  return option.stage == PipelineStage::save ? "saving" : "settings";
}

/// The stages whose keys are stored with findings.
inline constexpr std::array kStoredKeys{std::pair("measure", PipelineStage::measure),
                                        std::pair("align", PipelineStage::align)};

/// Whether the text opens a JSON object, after any byte-order mark.
bool starts_as_recipe(std::string_view text);
[[noreturn]] void refuse_broken(const std::filesystem::path& file, const std::string& fault);

/// recipe_to_text() on one line, for an image to carry.
std::string recipe_to_line(const StoredRecipe& stored, const std::filesystem::path& file);

}  // namespace cairn
