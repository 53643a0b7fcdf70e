#pragma once

namespace cairn {

/// A remedy that names a setting, so that each front end has its own words for it.
enum class Advice {
  none,
  keep_floats,
  floats_or_tiff,
  stretch,
  demosaic,
  keep_master_a_mosaic,
  overwrite,
  align_frames,
  keep_the_ground,
  follow_comet,
  drizzle,
  blend_exposures,
  merge_focus,
  keep_sharpest,
  remove_outliers,
  keep_levels,
  keep_whole_picture,
  stack_one_view
};

/// The command line's words, which reports and Error::remedy() use too.
constexpr const char* with_flags(Advice advice) {
  switch (advice) {
    case Advice::none: break;
    case Advice::keep_floats: return "Float samples (--depth 32f, in TIFF or FITS) keep every value.";
    case Advice::floats_or_tiff: return "Save it with --depth 32f, or as TIFF.";
    case Advice::stretch: return "If it holds faint data, save it with --stretch or at a greater depth.";
    case Advice::demosaic: return "Leave out --debayer none, so that frames are demosaiced first.";
    case Advice::keep_master_a_mosaic:
      return "Make the master again with --debayer none, or give the frames that it was made from.";
    case Advice::overwrite: return "Choose another name, or replace it with --overwrite.";
    case Advice::align_frames: return "If the view moves, add --align auto.";
    case Advice::keep_the_ground: return "For a sharp ground, use --align nightscape.";
    case Advice::follow_comet: return "To keep both it and the stars sharp, use --align comet.";
    case Advice::drizzle: return "Try --drizzle 2.";
    case Advice::blend_exposures: return "Use --method fuse for a picture, or --method hdr for the radiance.";
    case Advice::merge_focus: return "If the focus moves from frame to frame, use --method focus.";
    case Advice::keep_sharpest: return "Leave out the blurred frames with a lower --keep-best.";
    case Advice::remove_outliers: return "To drop what moves, use --method robust.";
    case Advice::keep_levels: return "To keep the frames' own brightness, use --normalize none.";
    case Advice::keep_whole_picture: return "To keep all of it, use --crop none.";
    case Advice::stack_one_view: return "Stack only frames that show the same thing from the same place.";
  }
  return "";
}

}  // namespace cairn
