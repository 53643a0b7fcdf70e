#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace cairn::cli {

/// The stack, grey or morph job that `cairn replay` comes to, with its inputs in the recipe. Where results go
/// is taken from `options` alone. Throws Error if inputs are missing.
Options replayed(const Options& options, const Warn& warn, Console& console, const std::stop_token& stop);

/// Refuses, before the job is run, a recipe among the inputs and a --save-recipe that would fail.
void check_recipe_names(const Options& options);

/// Says so if --reference names a file of several frames, of which only the first can be meant.
void warn_of_reference_pages(const Options& options, const Warn& warn);

}  // namespace cairn::cli
