#include "app/cli/console.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdio>

#include "core/io/text.hpp"
#include "core/platform/terminal.hpp"

namespace cairn::cli {
namespace {

constexpr const char* kClearLine = "\r\033[K";
constexpr std::chrono::milliseconds kProgressInterval{100};

}  // namespace

void Console::progress(Stage stage, std::int64_t done, std::int64_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (quiet_ || (done < total && now - last_progress_ < kProgressInterval) ||
      !platform::standard_error_is_terminal())
    return;
  last_progress_ = now;
  progress_shown_ = true;
  const std::string count = total > 1 ? fmt::format(" {} of {}", done, total) : "";
  std::fputs(fmt::format("{}{}{}", kClearLine, title_of(stage), count).c_str(), stderr);
  std::fflush(stderr);
}

void Console::note(const std::string& text) {
  if (!quiet_) print(text);
}

void Console::print(const std::string& line) {
  std::fputs(fmt::format("{}{}\n", progress_shown_ ? kClearLine : "", io::printable(line)).c_str(), stderr);
  std::fflush(stderr);
  progress_shown_ = false;
}

}  // namespace cairn::cli
