#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

// Each returns when its command has succeeded, and throws otherwise.

namespace cairn::cli {

/// stack, align, edit, grey, morph and replay.
void run_job(Options options, Console& console, const std::stop_token& stop);

void run_plan(Options options, Console& console, const std::stop_token& stop);
void run_info(const Options& options, Console& console);
void run_devices(const Options& options, Console& console);
void run_selftest(const Options& options);

}  // namespace cairn::cli
