#pragma once

#include "core/image/advice.hpp"
#include "ui/base/text.hpp"

// The window's words for the engine's values.

namespace cairn::ui {

template <class Enum>
QString label_of(Enum value) {
  return display_text(std::string(about(value).label));
}

/// One line on what it is for.
template <class Enum>
QString purpose_of(Enum value) {
  return display_text(std::string(about(value).purpose));
}

constexpr const char* with_controls(Advice advice) {
  switch (advice) {
    case Advice::none: break;
    case Advice::keep_floats: return "TIFF or FITS at the depth 32-bit float keeps every value.";
    case Advice::floats_or_tiff: return "Save it at the depth 32-bit float, or as TIFF.";
    case Advice::stretch: return "If it holds faint data, save it with the stretch or at a greater depth.";
    case Advice::demosaic: return "Set Sensor to As the file says, so that frames are demosaiced first.";
    case Advice::keep_master_a_mosaic:
      return "Add the frames that the master was made from, or make it again with Keep the mosaic.";
    case Advice::overwrite: return "Choose another name, or tick the box to replace it.";
  }
  return "";
}

}  // namespace cairn::ui
