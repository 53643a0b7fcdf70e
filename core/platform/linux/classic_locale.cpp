#include "core/platform/classic_locale.hpp"

#include <clocale>
#include <new>

namespace cairn::platform {

ClassicLocale::ClassicLocale() {
  static const auto classic = newlocale(LC_ALL_MASK, "C", nullptr);
  if (classic == nullptr) throw std::bad_alloc();
  previous_ = uselocale(classic);
}

ClassicLocale::~ClassicLocale() {
  uselocale(static_cast<locale_t>(previous_));
}

}  // namespace cairn::platform
