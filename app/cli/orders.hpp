#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace cairn::cli {

/// --auto: recognises the scene, takes its settings where no option was `given`, sets aside unfit frames, and
/// says what it chose.
void choose_automatically(Recipe& recipe, Output& output, const std::set<std::string>& given,
                          const JobContext& context, Console& console);

}  // namespace cairn::cli
