#pragma once

#include <cerrno>
#include <system_error>

namespace cairn::platform {

[[noreturn]] inline void throw_errno(int code = errno) {
  // A quota is a full disk to its user, and has no code on Windows.
  throw std::system_error(code == EDQUOT ? ENOSPC : code, std::generic_category());
}

}  // namespace cairn::platform
