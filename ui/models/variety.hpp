#pragma once

#include <QString>

#include "core/catalog/header.hpp"

namespace cairn::ui {

/// What differs between some files, and so is worth a place on each one's row.
struct Variety {
  bool size = false;
  bool gain = false;
  bool temperature = false;
  bool day = false;
  /// How many letters all names start with, up to the end of a word.
  int shared_letters = 0;

  static Variety among(const Headers& files);
  /// "Ha · 300 s · 27 Mar 01:20"; empty if only the size is worth saying.
  QString describe(const FileHeader& file) const;
};

}  // namespace cairn::ui
