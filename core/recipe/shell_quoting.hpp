#pragma once

#include <string>
#include <string_view>

#include "core/platform/desktop.hpp"

namespace cairn {

/// The word as the shell needs it. For a POSIX shell, bytes that a clipboard would spoil are spelt out for
/// printf.
std::string shell_quoted(std::string_view word, platform::Shell shell = platform::usual_shell());

}  // namespace cairn
