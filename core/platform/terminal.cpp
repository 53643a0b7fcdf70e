#include "core/platform/terminal.hpp"

#include <cstdio>

#include "core/platform/pending_names.hpp"

namespace cairn::platform {
namespace {

/// What wipes a line of progress.
const char* clear_line() {
  return standard_error_is_terminal() ? "\r\033[K" : "";
}

}  // namespace

void end_at_once(int exit_code, const char* words) {
  remove_pending_files_for_exit();
  std::fprintf(stderr, "%serror: %s\n", clear_line(), words);
  exit_without_cleaning_up(exit_code);
}

void end_interrupted() {
  if (const int saved = remove_pending_files_for_exit(); saved > 0)
    std::fprintf(stderr, "%swarning: Only the first %d of the files were saved.\n", clear_line(), saved);
  end_at_once(kInterruptedExitCode, kInterrupted);
}

}  // namespace cairn::platform
