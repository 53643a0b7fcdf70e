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
    case Advice::align_frames: return "If the view moves, set Align to Automatic.";
    case Advice::keep_the_ground: return "For a sharp ground, set Align to Stars and ground.";
    case Advice::follow_comet: return "To keep both it and the stars sharp, set Align to Comet and stars.";
    case Advice::drizzle: return "Try Drizzle at 2 ×.";
    case Advice::blend_exposures: return "Set Method to Blend exposures.";
    case Advice::merge_focus: return "If the focus moves from frame to frame, set Method to Sharpest parts.";
    case Advice::keep_sharpest: return "Lower Keep best to leave out the blurred frames.";
    case Advice::remove_outliers: return "To drop what moves, set Method to Remove outliers.";
    case Advice::keep_levels: return "To keep the frames' own brightness, set Levels to As they are.";
    case Advice::keep_whole_picture: return "To keep all of it, turn Crop off.";
    case Advice::stack_one_view:
      return "Untick the frames that show something else, or were taken from another place.";
  }
  return "";
}

/// For a button that calls follow(). Empty for advice that is no change of settings.
constexpr const char* button_label(Advice advice) {
  switch (advice) {
    case Advice::align_frames: return "Align the frames";
    case Advice::keep_the_ground: return "Keep the ground sharp";
    case Advice::follow_comet: return "Follow the comet";
    case Advice::drizzle: return "Drizzle";
    case Advice::blend_exposures: return "Blend the exposures";
    case Advice::merge_focus: return "Merge the sharpest parts";
    case Advice::keep_sharpest: return "Keep the sharper half";
    case Advice::remove_outliers: return "Remove outliers";
    case Advice::keep_levels: return "Keep the brightness";
    case Advice::keep_whole_picture: return "Do not crop";
    default: return "";
  }
}

}  // namespace cairn::ui
