#pragma once

#include "core/recipe/recipe_file.hpp"

namespace cairn {

/// The `cairn` command that makes the recipe's result at `output.path`, with absolute paths. `each` is as in
/// StoredRecipe. It may list the inputs' folder, to name that in their place. Throws Error, which points to
/// .cairn files, for what only those can say, such as unticked pages.
std::string command_line(Recipe recipe, const Output& output, bool each = false);

}  // namespace cairn
