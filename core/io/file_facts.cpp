#include "core/io/file_facts.hpp"

#include <fmt/core.h>

#include "core/io/capture.hpp"
#include "core/io/meta/icc.hpp"
#include "core/io/meta/mosaic.hpp"
#include "core/io/text.hpp"

namespace cairn {

std::vector<Fact> file_facts(const FileInfo& info) {
  std::vector<Fact> facts{
      {"format", "Format", info.format},
      {"width", "Width", info.shape.width},
      {"height", "Height", info.shape.height},
      {"channels", "Channels", std::int64_t{info.shape.channels}},
      {"depth", "Depth", describe(info.shape.type)},
      {"frames", "Frames", info.axes.frames()},
      {"slices", "Slices", info.axes.slices},
      {"times", "Time points", info.axes.times},
  };
  const auto number = [&](const char* key, const char* label, const auto& value) {
    if (value) facts.push_back({key, label, *value});
  };
  const auto text = [&](const char* key, const char* label, const std::string& value) {
    if (!value.empty()) facts.push_back({key, label, io::escape(value, io::Alphabet::utf8)});
  };
  const auto flag = [&](const char* key, const char* label, bool value) {
    if (value) facts.push_back({key, label, true});
  };

  const Metadata& metadata = info.metadata;
  if (info.series > 1) facts.push_back({"series", "Series", std::int64_t{info.series}});
  if (info.parts.size() > 1) facts.push_back({"files", "Files in the series", std::ssize(info.parts)});
  number("full_scale", "Full scale", metadata.full_scale);
  flag("linear", "Linear", metadata.linear);
  flag("separate_channels", "Separate channels", metadata.separate_channels);
  if (metadata.mosaic)
    text("mosaic", "Colour filter, from the top left", io::mosaic_letters(*metadata.mosaic));
  if (const auto& raw = metadata.raw) {
    const auto& gains = raw->white_balance;
    text("white_balance", "White balance",
         fmt::format("{:.3f}, {:.3f}, {:.3f}", gains[0], gains[1], gains[2]));
    facts.push_back({"orientation", "EXIF orientation", std::int64_t{raw->orientation}});
  }
  if (metadata.fits) text("row_order", "Row order", metadata.fits->top_down ? "top-down" : "bottom-up");
  if (const auto& size = metadata.pixel_size) {
    if (size->width > 0) facts.push_back({"pixel_width", "Pixel width", size->width});
    if (size->height > 0) facts.push_back({"pixel_height", "Pixel height", size->height});
    if (size->depth > 0) facts.push_back({"slice_spacing", "Slice spacing", size->depth});
    text("unit", "Unit", size->unit);
  }
  number("frame_interval_seconds", "Frame interval (s)", metadata.frame_interval_seconds);
  text("camera", "Camera", metadata.camera);
  text("frame_type", "Frame type", metadata.frame_type);
  const Capture capture = capture_of(metadata);
  text("target", "Target", capture.target);
  text("filter", "Filter", capture.filter);
  if (capture.start) text("taken", "Taken", iso_time(*capture.start));
  number("exposure_seconds", "Exposure (s)", metadata.exposure_seconds);
  number("gain", "Gain or ISO", metadata.gain);
  number("temperature_celsius", "Sensor temperature (°C)", metadata.temperature_celsius);
  text("icc_profile", "Colour profile", io::profile_name(metadata.icc_profile));
  flag("exif", "EXIF", !metadata.exif.empty());
  number("stacked_frames", "Stacked frames", metadata.frame_count);
  text("history", "History", metadata.history);
  flag("recipe", "Recipe", !metadata.recipe.empty());
  return facts;
}

}  // namespace cairn
