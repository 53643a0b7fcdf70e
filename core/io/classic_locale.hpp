#pragma once

#include <clocale>
#include <new>

namespace cairn::io {

/// Gives this thread the "C" locale while it lives. Qt adopts the user's, under which cfitsio and LibRaw read
/// numbers differently and, in Turkish, no longer take "NIKON" for "Nikon".
class ClassicLocale {
 public:
  ClassicLocale() : previous_(uselocale(classic())) {}
  ClassicLocale(const ClassicLocale&) = delete;
  ClassicLocale& operator=(const ClassicLocale&) = delete;
  ~ClassicLocale() { uselocale(previous_); }

 private:
  static locale_t classic() {
    static const auto locale = newlocale(LC_ALL_MASK, "C", nullptr);
    if (locale == nullptr) throw std::bad_alloc();
    return locale;
  }

  locale_t previous_;
};

}  // namespace cairn::io
