#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/image/plane.hpp"

namespace cairn {

/// The repeating colour filter over a sensor, from the image's top-left pixel.
struct Mosaic {
  /// 2 for a Bayer filter, 6 for X-Trans.
  int period = 2;
  /// `period` rows of `period` colours: 0 is red, 1 green, 2 blue.
  std::array<std::uint8_t, 36> colours{};

  int colour_at(std::int64_t x, std::int64_t y) const { return colours[y % period * period + x % period]; }
  bool operator==(const Mosaic&) const = default;
};

/// What remains to be done to a camera's raw data after demosaicing.
struct RawColour {
  /// Gains for red, green and blue; the smallest is 1.
  std::array<float, 3> white_balance{1, 1, 1};
  /// Rows of the matrix from balanced camera colours to linear sRGB.
  std::array<float, 9> to_srgb{1, 0, 0, 0, 1, 0, 0, 0, 1};
  /// As EXIF numbers them, 1 to 8.
  int orientation = 1;

  bool operator==(const RawColour&) const = default;
};

/// A pixel's size in the specimen. What is unknown is 0.
struct PixelSize {
  double width = 0;
  double height = 0;
  /// The distance between slices.
  double depth = 0;
  /// Such as "µm".
  std::string unit;

  bool operator==(const PixelSize&) const = default;
};

/// How a microscope's channel is named and shown.
struct ChannelLook {
  std::string name = {};
  /// Red, green and blue at its brightest.
  std::optional<std::array<std::uint8_t, 3>> colour = {};
  /// The stored numbers that are shown as black and as that colour.
  std::optional<std::array<double, 2>> range = {};
  bool shown = true;
  /// ImageJ's 256 reds, greens and blues, if the file had them.
  std::string table = {};

  bool operator==(const ChannelLook&) const = default;
};

struct FitsHeader {
  /// Without trailing spaces, and without the cards that describe the data's layout.
  std::vector<std::string> cards;
  /// Whether the file stores its top row first. In memory the top row always comes first.
  bool top_down = false;
};

/// What travels with an image's samples from the file that was read to the file that is written.
struct Metadata {
  /// For float samples, the value that means white, where it is known.
  std::optional<double> full_scale;
  /// Camera data proportional to light, with sRGB primaries: it needs the sRGB curve to look right.
  bool linear = false;
  std::vector<std::uint8_t> icc_profile;
  /// How Cairn made the image, such as "mean of 21 frames, then erode:5".
  std::string history;
  /// How many frames went into it, and their summed exposure in seconds.
  std::optional<std::int64_t> frame_count;
  std::optional<double> exposure_seconds;
  /// Text from which Cairn can make the image again.
  std::string recipe;

  /// Set while a one-channel image is a colour sensor's mosaic.
  std::optional<Mosaic> mosaic;
  /// Set until camera RAW data is developed.
  std::optional<RawColour> raw;
  /// The channels are separate measurements, such as stains, even if there are three.
  bool separate_channels = false;
  std::optional<PixelSize> pixel_size;
  std::optional<double> frame_interval_seconds;

  /// One frame's exposure, even in a stack: what a dark frame has to match.
  std::optional<double> frame_exposure_seconds;
  /// The camera's gain setting, or its ISO speed.
  std::optional<double> gain;
  std::optional<double> temperature_celsius;
  /// The capture program's own word, such as "Light" or "Dark Frame".
  std::string frame_type;
  std::string camera;

  /// The EXIF tags that stay true of a processed image, as a little-endian TIFF structure.
  std::vector<std::uint8_t> exif;
  /// Set if the image came from a FITS file.
  std::optional<FitsHeader> fits;

  // These are never saved.

  /// The EXIF orientation by which the reader turned the stored rows upright.
  int turned_by = 1;
  /// The level from which samples may have been clipped by the sensor. It is noted before calibrating,
  /// demosaicing or warping hides it, and is infinite for float samples that have no such limit.
  std::optional<double> saturation;
  /// An earlier alignment has left borders of zeros, which still count as samples.
  bool black_borders = false;
  /// For camera RAW data: the sensor's numbers that became 0 and the full scale. Known once it is decoded,
  /// if all colours share them.
  std::optional<std::array<float, 2>> sensor_range;

  /// For a stack of aligned frames: the pixels that are not thinly covered. It is saved with measurements.
  std::optional<Rect> covered = {};

  // These are saved in a TIFF.

  /// One for each channel, or none.
  std::vector<ChannelLook> channels = {};
  /// The full scale of the numbers that their ranges count in; 0 for floats.
  double channel_scale = 0;

  // These are saved where the format has a place for them.

  /// Across and down.
  std::optional<std::array<double, 2>> dots_per_inch = {};
  /// Title, keywords, rating and the like: an rdf:Description element of XMP, and IPTC's older records.
  std::string xmp_description = {};
  std::string iptc = {};
  /// For 16-bit samples from a sensor with fewer bits: the value that is white in an 8-bit picture.
  std::optional<double> sensor_white = {};
};

}  // namespace cairn
