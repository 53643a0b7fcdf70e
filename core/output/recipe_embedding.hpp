#pragma once

#include "core/recipe/recipe_file.hpp"
#include "core/runtime/runtime.hpp"

namespace cairn {

/// The output's saving options, set so that the file carries the recipe that makes it, or none if the output
/// says so. `each` is as in StoredRecipe. Call it before frames are read. The arguments must outlive the
/// saving.
SaveOptions with_recipe(const Recipe& recipe, const Findings& findings, bool each, const Output& output,
                        Runtime& runtime);

}  // namespace cairn
