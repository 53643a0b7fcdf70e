#pragma once

#include <array>
#include <cstdint>
#include <stop_token>
#include <vector>

#include "core/io/formats/tiff_handle.hpp"

namespace cairn::io {

/// How one page stores its pixels.
struct TiffPage {
  enum class Colour : std::uint8_t {
    plain,
    min_is_white,
    palette,
    cmyk,
    /// YCbCr and Lab, which libtiff turns into 8-bit RGB.
    converted,
  };

  std::uint64_t directory_offset = 0;
  /// The channels that are decoded, before palette, inks and orientation are applied.
  Shape stored;
  /// What decode_page() returns.
  Shape shape;
  Colour colour = Colour::plain;
  int bits = 8;
  int sample_format = SAMPLEFORMAT_UINT;
  int samples = 1;
  /// Which sample is alpha, or −1.
  int alpha_sample = -1;
  bool premultiplied = false;
  bool planar = false;
  bool compressed = false;
  /// Samples are steps from the pixel before, in a size that libtiff cannot add up.
  bool differenced = false;
  int orientation = 1;
  /// Added to every value.
  double value_offset = 0;

  /// Pages are cut into blocks: tiles, or strips as wide as the page.
  bool tiled = false;
  std::int64_t block_width = 0;
  std::int64_t block_height = 0;

  /// Whether samples follow each other from the highest bit on, whatever the file's byte order.
  bool bit_packed() const { return bits % 8 != 0 || (bits == 24 && sample_format != SAMPLEFORMAT_IEEEFP); }
  int samples_per_block() const { return planar ? 1 : samples; }
  std::int64_t block_row_bytes() const { return (block_width * samples_per_block() * bits + 7) / 8; }
};

/// Describes the current page, and fails if it is unreadable, beyond the limits or not all in the file.
TiffPage describe_page(const TiffHandle& tiff);

/// Takes a page's values as measurements: a palette or inversion is then only a way to show them.
void keep_stored_values(TiffPage& page, double value_offset);

/// The current page's palette: a table each for red, green and blue.
struct TiffPalette {
  SampleType type = SampleType::u8;
  std::array<std::vector<std::uint16_t>, 3> levels;
};
TiffPalette read_palette(const TiffHandle& tiff, int bits);

/// Where each plane of the page starts (one, if a pixel's samples lie together), provided that its rows
/// follow each other and need no decoding. Otherwise empty.
std::vector<std::int64_t> plain_planes(TiffHandle& tiff, const TiffPage& page);

/// Decodes a page. An uncompressed page's pixels are taken from `shift` bytes further on in the file.
Image decode_page(TiffHandle& tiff, const TiffPage& page, std::int64_t shift, const Warn& warn,
                  const std::stop_token& stop);

}  // namespace cairn::io
