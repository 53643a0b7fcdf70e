#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/source_file.hpp"

// How ImageJ and OME descriptions arrange a TIFF file's pages.
namespace cairn::io {

struct Hyperstack {
  /// Pages that make up one frame.
  std::int64_t channels = 1;
  Axes axes;
  /// The page of each channel of each frame, channels first. Empty if pages lie in that order.
  std::vector<std::int64_t> pages;
  /// For ImageJ, width and height are in the resolution tags instead.
  std::optional<PixelSize> pixel_size;
  std::optional<double> frame_interval_seconds;
  /// ImageJ stores signed 16-bit data as unsigned, with this to add.
  double value_offset = 0;
  /// ImageJ shows values through some other function, which Cairn does not apply.
  bool has_value_calibration = false;
  /// How many series its data set has, and whether the file holds another that goes unused.
  int series = 1;
  bool leaves_series_out = false;
  struct File {
    /// Empty for the one that was opened.
    std::filesystem::path path;
    std::string uuid;
  };
  /// For OME, the files of its planes, and which holds each of `pages`.
  std::vector<File> files;
  std::vector<std::size_t> file_of;
  /// What the description says of each channel.
  std::vector<ChannelLook> looks;

  std::int64_t planes() const { return channels * axes.frames(); }
};

/// Empty if the description is not of that kind. Fails if it is, but cannot be followed.
std::optional<Hyperstack> parse_imagej(std::string_view description, const SourceFile& file,
                                       std::int64_t page_count);

/// `contiguous` tells ImageJ that all pixels follow the first page's, so it need not read further pages.
std::string imagej_description(std::int64_t channels, const Axes& axes, const Metadata& metadata,
                               bool contiguous);

}  // namespace cairn::io
