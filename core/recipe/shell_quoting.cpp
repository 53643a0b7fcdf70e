#include "core/recipe/shell_quoting.hpp"

#include <fmt/format.h>

#include "core/io/text.hpp"

namespace cairn {
namespace {

std::string posix_quoted(std::string_view word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) return std::string(word);
  const std::string escaped = io::escape(word, io::Alphabet::utf8);
  std::string quoted = "'";
  for (std::size_t at = 0; at < escaped.size(); ++at) {
    if (escaped[at] != '\\') {
      quoted += escaped[at] == '\'' ? R"('\'')" : std::string(1, escaped[at]);
      continue;
    }
    const char byte = io::unescape(escaped.substr(at, 4)).front();
    at += 3;
    // The shell would drop a line end that printf gave it.
    quoted += byte == '\\' || byte == '\n'
                  ? std::string(1, byte)
                  : fmt::format(R"sh('"$(printf '\{:03o}')"')sh", static_cast<unsigned char>(byte));
  }
  return quoted + "'";
}

std::string powershell_quoted(std::string_view word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:/\\";
  // It splits a word such as -0.5:2 as one of its own parameters.
  const bool splits = word.starts_with('-') && word.find_first_of(".:") != std::string_view::npos;
  if (!word.empty() && !splits && word.find_first_not_of(kPlain) == std::string_view::npos)
    return std::string(word);
  std::string quoted = "'";
  for (const char byte : word) {
    quoted += byte;
    // Curly apostrophes end a text too.
    for (const std::string_view mark : {"'", "‘", "’", "‚", "‛"}) {
      if (quoted.ends_with(mark)) quoted += mark;
    }
  }
  return quoted + "'";
}

}  // namespace

std::string shell_quoted(std::string_view word, platform::Shell shell) {
  return shell == platform::Shell::posix ? posix_quoted(word) : powershell_quoted(word);
}

}  // namespace cairn
