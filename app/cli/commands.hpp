#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

// Each returns when its command has succeeded, and throws otherwise.

namespace cairn::cli {

/// stack, align, edit, grey, morph and replay. Gives the recipe with its findings, if there was only one.
std::optional<Recipe> run_job(Options options, Console& console, const std::stop_token& stop);
/// stack --watch. It ends when it is stopped.
void run_watch(const Options& options, Console& console, const std::stop_token& stop);

void run_plan(Options options, Console& console, const std::stop_token& stop);
void run_info(const Options& options, Console& console);
void run_devices(const Options& options, Console& console);
void run_selftest(const Options& options);

}  // namespace cairn::cli
