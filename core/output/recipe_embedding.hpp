#pragma once

#include "core/recipe/recipe_file.hpp"
#include "core/runtime/runtime.hpp"

namespace cairn {

/// What to store of a job that made this report.
StoredRecipe recipe_of_job(Recipe recipe, const Output& output, const Report& report, bool each);

// Each gives the output's saving options, set so that the file carries the recipe that makes it, or none if
// the output says so. Call them before frames are read. The arguments must outlive the saving.

SaveOptions with_recipe(JobLog& log, const Output& output);
/// For a file of save_each(), whose recipe has it as the only input.
SaveOptions with_recipe(const Recipe& one_file, const Output& output, const std::stop_token& stop,
                        const Warn& warn = {});

}  // namespace cairn
