#pragma once

namespace cairn::platform {

/// Gives this thread the "C" locale while it lives. Qt adopts the user's, under which cfitsio and LibRaw read
/// numbers differently and, in Turkish, no longer take "NIKON" for "Nikon".
class ClassicLocale {
 public:
  ClassicLocale();
  ClassicLocale(const ClassicLocale&) = delete;
  ClassicLocale& operator=(const ClassicLocale&) = delete;
  ~ClassicLocale();  // NOLINT(performance-trivially-destructible): it is so only on Windows.

 private:
  void* previous_ = nullptr;
};

}  // namespace cairn::platform
