#include "core/io/formats/tiff_page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/io/bytes.hpp"
#include "core/io/meta/tags.hpp"
#include "core/io/pixels.hpp"

namespace cairn::io {
namespace {

using Colour = TiffPage::Colour;

double best_ratio(int compression) {
  switch (compression) {
    case COMPRESSION_PACKBITS: return 128;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: return 1032;
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG: return 4096;
    case COMPRESSION_LZMA: return 8192;
    case COMPRESSION_ZSTD: return 32768;
    default: return 1e6;
  }
}

SampleType sample_type(const TiffPage& page, const SourceFile& file) {
  const int bits = page.bits;
  const bool integer = page.sample_format == SAMPLEFORMAT_UINT || page.sample_format == SAMPLEFORMAT_INT;
  const bool real = page.sample_format == SAMPLEFORMAT_IEEEFP;
  if (!integer && !real) file.fail_unsupported("TIFF files of complex numbers");
  const bool known = bits == 64 || (real ? bits == 16 || bits == 24 || bits == 32 : bits >= 1 && bits <= 32);
  if (!known)
    file.fail_unsupported(fmt::format("TIFF files of {}-bit {}", bits, real ? "floats" : "integers"));
  if (page.sample_format != SAMPLEFORMAT_UINT || bits > 16) return SampleType::f32;
  return bits <= 8 ? SampleType::u8 : SampleType::u16;
}

/// Sets the page's colour, and returns how many samples carry it.
int read_colour(const TiffHandle& tiff, int compression, TiffPage& page) {
  const SourceFile& file = tiff.file();
  const int photometric = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  switch (photometric) {
    case PHOTOMETRIC_MINISBLACK: return 1;
    case PHOTOMETRIC_RGB: return 3;
    case PHOTOMETRIC_MINISWHITE: page.colour = Colour::min_is_white; return 1;
    case PHOTOMETRIC_PALETTE:
      if (page.bits > 16 || page.sample_format != SAMPLEFORMAT_UINT)
        file.fail_damaged("its palette is too large");
      page.colour = Colour::palette;
      return 1;
    case PHOTOMETRIC_SEPARATED:
      if (tiff.field<std::uint16_t>(TIFFTAG_INKSET, INKSET_CMYK) != INKSET_CMYK) {
        file.fail_unsupported("TIFF files with inks other than CMYK");
      }
      page.colour = Colour::cmyk;
      return 4;
    case PHOTOMETRIC_YCBCR:
      if (compression == COMPRESSION_JPEG && !page.planar) return 3;
      [[fallthrough]];
    case PHOTOMETRIC_CIELAB:
      if (page.bits != 8 || page.samples != 3)
        file.fail_unsupported("YCbCr or Lab TIFF files other than 8-bit ones");
      page.colour = Colour::converted;
      return 3;
    default: file.fail_unsupported(fmt::format("TIFF files of colour type {}", photometric));
  }
}

/// The tag if the file has it. libtiff makes some tags up and hides others.
TagDirectory stored_tag(const TiffHandle& tiff, const TiffPage& page, std::uint16_t tag) {
  const TagReader reader(
      [&](std::int64_t at, std::int64_t count) { return tiff.file().read_some(at, count); });
  return reader.read(static_cast<double>(page.directory_offset), [=](std::uint16_t id) { return id == tag; });
}

void find_alpha(const TiffHandle& tiff, int colour_samples, TiffPage& page) {
  std::uint16_t count = 0;
  std::uint16_t* kinds = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  for (int i = 0; i < count; ++i) {
    const int sample = page.samples - count + i;
    if (kinds[i] == EXTRASAMPLE_UNSPECIFIED || sample < colour_samples) continue;
    page.alpha_sample = sample;
    page.premultiplied = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
    return;
  }
  // OpenCV writes RGBA without saying so.
  if (colour_samples == 3 && page.samples == 4 && stored_tag(tiff, page, TIFFTAG_EXTRASAMPLES).empty())
    page.alpha_sample = 3;
}

void read_blocks(const TiffHandle& tiff, TiffPage& page) {
  page.tiled = TIFFIsTiled(tiff.get()) != 0;
  if (page.tiled) {
    page.block_width = tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH, 0);
    page.block_height = tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH, 0);
  } else {
    page.block_width = page.stored.width;
    page.block_height = std::min<std::int64_t>(tiff.field(TIFFTAG_ROWSPERSTRIP, ~0U), page.stored.height);
  }
  // A tile may overhang a small image, but one far larger than both is a broken header.
  const double block_pixels = static_cast<double>(page.block_width) * static_cast<double>(page.block_height);
  if (block_pixels < 1 || block_pixels > std::max(4.0 * static_cast<double>(page.stored.pixels()), 0x1p24)) {
    tiff.file().fail_damaged("its strip or tile size makes no sense");
  }
}

void require_all_blocks(const TiffHandle& tiff, int compression, const TiffPage& page) {
  const SourceFile& file = tiff.file();
  const std::int64_t down = divide_rounding_up(page.stored.height, page.block_height);
  const std::uint32_t count = page.tiled ? TIFFNumberOfTiles(tiff.get()) : TIFFNumberOfStrips(tiff.get());
  // libtiff shortens the byte count of a cut strip, so for plain data the count is worked out here.
  const bool size_is_known = !page.compressed && page.colour != Colour::converted;
  double end = 0;
  double decoded = 0;
  for (std::uint32_t block = 0; block < count; ++block) {
    const std::int64_t rows_left = page.stored.height - block % down * page.block_height;
    const std::int64_t rows = page.tiled ? page.block_height : std::min(page.block_height, rows_left);
    const double plain_bytes = static_cast<double>(rows) * static_cast<double>(page.block_row_bytes());
    const auto offset = static_cast<double>(TIFFGetStrileOffset(tiff.get(), block));
    const auto bytes = static_cast<double>(TIFFGetStrileByteCount(tiff.get(), block));
    if (compression != COMPRESSION_OJPEG && (offset == 0 || bytes == 0))
      file.fail_damaged("part of a page was never written");
    end = std::max(end, offset + (size_is_known ? plain_bytes : bytes));
    decoded += plain_bytes;
  }
  file.require_size(end);
  file.require_room_for(decoded, page.compressed ? best_ratio(compression) : size_is_known ? 1 : 3);
}

}  // namespace

TiffPage describe_page(const TiffHandle& tiff) {
  const SourceFile& file = tiff.file();
  TiffPage page;
  page.directory_offset = TIFFCurrentDirOffset(tiff.get());
  page.bits = tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  page.samples = tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  page.sample_format = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  if (page.sample_format == SAMPLEFORMAT_VOID) page.sample_format = SAMPLEFORMAT_UINT;
  page.planar = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  page.orientation = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION, 1);
  const int compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  page.compressed = compression != COMPRESSION_NONE;
  if (TIFFIsCODECConfigured(compression) == 0) {
    file.fail_unsupported(fmt::format("TIFF files with compression {}", compression));
  }
  if (tiff.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1)
    file.fail_unsupported("TIFF files with volume pages");

  const int colour_samples = read_colour(tiff, compression, page);
  if (page.samples < colour_samples) file.fail_damaged("it has too few samples for its colour type");
  find_alpha(tiff, colour_samples, page);
  // Beside grey, further samples are further channels. Beside colour, they are an editor's saved selections.
  const bool bands = colour_samples == 1 && page.colour == Colour::plain;
  const int channels = bands ? page.samples - (page.alpha_sample >= 0 ? 1 : 0) : colour_samples;
  page.stored = file.checked_shape(tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0),
                                   tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0), channels,
                                   sample_type(page, file));
  file.checked_shape(1, 1, std::max(page.samples - 1, 1), SampleType::u8);
  const bool full_range = page.sample_format == SAMPLEFORMAT_IEEEFP ||
                          (page.sample_format == SAMPLEFORMAT_UINT && (page.bits <= 8 || page.bits == 16));
  if (page.colour == Colour::cmyk && !full_range)
    file.fail_unsupported("CMYK TIFF files with signed or odd-sized samples");
  page.differenced = page.bit_packed() && tag_number(stored_tag(tiff, page, TIFFTAG_PREDICTOR),
                                                     TIFFTAG_PREDICTOR) == PREDICTOR_HORIZONTAL;
  read_blocks(tiff, page);
  require_all_blocks(tiff, compression, page);

  page.shape = upright_shape(page.stored, page.orientation);
  if (page.colour == Colour::cmyk || page.colour == Colour::palette) page.shape.channels = 3;
  if (page.colour == Colour::palette) page.shape.type = read_palette(tiff, page.bits).type;
  return page;
}

void keep_stored_values(TiffPage& page, double value_offset) {
  if (page.colour == Colour::palette || page.colour == Colour::min_is_white) page.colour = Colour::plain;
  if (page.colour != Colour::plain) return;
  if (value_offset != 0 && page.stored.type == SampleType::u16) {
    page.value_offset = value_offset;
    page.stored.type = SampleType::f32;
  }
  page.shape = upright_shape(page.stored, page.orientation);
}

TiffPalette read_palette(const TiffHandle& tiff, int bits) {
  std::array<std::uint16_t*, 3> tables{};
  if (TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &tables[0], &tables[1], &tables[2]) == 0) {
    tiff.file().fail_damaged("its palette is missing");
  }
  TiffPalette palette;
  bool small = true;
  bool widened = true;
  for (int channel = 0; channel < 3; ++channel) {
    palette.levels[channel].assign(tables[channel], tables[channel] + (1 << bits));
    for (const std::uint16_t level : palette.levels[channel]) {
      small &= level < 256;
      widened &= level % 257 == 0 || level % 256 == 0;
    }
  }
  // Palettes have 16 bits, into which most writers put 8-bit colours in one of three ways.
  if (bits > 8 || (!small && !widened)) {
    palette.type = SampleType::u16;
  } else if (!small) {
    for (auto& table : palette.levels) {
      for (std::uint16_t& level : table) level >>= 8;
    }
  }
  return palette;
}

}  // namespace cairn::io
