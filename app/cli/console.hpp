#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "core/engine/job.hpp"

namespace cairn::cli {

/// Standard error: progress on a terminal, notes, warnings and errors.
class Console {
 public:
  void set_quiet(bool quiet) { quiet_ = quiet; }

  void progress(Stage stage, std::int64_t done, std::int64_t total);
  void note(const std::string& text);
  void warn(const std::string& text) { print("warning: " + text); }
  void fail(const std::string& text) { print("error: " + text); }

 private:
  void print(const std::string& line);

  bool quiet_ = false;
  bool progress_shown_ = false;
  std::chrono::steady_clock::time_point last_progress_ = std::chrono::steady_clock::now();
};

}  // namespace cairn::cli
