#include "core/platform/counters.hpp"

namespace cairn::platform {

Counters& counters() {
  static constinit Counters all;
  return all;
}

}  // namespace cairn::platform
