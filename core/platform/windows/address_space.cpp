#include "core/platform/address_space.hpp"

namespace cairn::platform {

/// Windows limits committed memory, never addresses.
std::optional<int> fit_threads_to_address_space() {
  return std::nullopt;
}

}  // namespace cairn::platform
