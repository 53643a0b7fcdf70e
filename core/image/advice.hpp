#pragma once

namespace cairn {

/// A remedy that names a setting, so that each front end has its own words for it.
enum class Advice { none, keep_floats, floats_or_tiff, stretch, demosaic, keep_master_a_mosaic, overwrite };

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
  }
  return "";
}

}  // namespace cairn
