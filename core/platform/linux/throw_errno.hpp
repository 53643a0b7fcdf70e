#pragma once

#include <cerrno>
#include <system_error>

namespace cairn::platform {

[[noreturn]] inline void throw_errno(int code = errno) {
  throw std::system_error(code, std::generic_category());
}

}  // namespace cairn::platform
