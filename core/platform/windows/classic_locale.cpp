#include "core/platform/classic_locale.hpp"

namespace cairn::platform {

// On Windows, Qt leaves the C library's locale alone.
ClassicLocale::ClassicLocale() = default;
ClassicLocale::~ClassicLocale() = default;

}  // namespace cairn::platform
