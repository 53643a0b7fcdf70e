#include "core/io/formats/fits_tiles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/io/bytes.hpp"
#include "core/io/formats/fits_codecs.hpp"

namespace cairn::io {
namespace {

/// cfitsio's quantisation level for floats that are stored as they are.
constexpr float kNotQuantised = 9999;

}  // namespace

FitsTiles::FitsTiles(const SourceFile& file, int unit) : file_(file), fits_(file) {
  if (!fits_.move_to(unit) || !fits_.compressed()) file.fail_damaged("its image cannot be found again");
  if (image().zbitpix == LONGLONG_IMG)
    file.fail_unsupported("compressed FITS files of 64-bit integers", "Unpack it first, with astropy.");
  // Told ZQUANTIZ = 'NONE', cfitsio takes even integers for floats.
  if (image().zbitpix > 0) image().quantize_level = 0;
  if (image().dither_seed < 0 || image().dither_seed > INT32_MAX / 2)
    file.fail_damaged("its ZDITHER0 makes no sense");
}

bool FitsTiles::holds_floats() const {
  return image().quantize_level == kNotQuantised;
}

void FitsTiles::read_rows(std::int64_t plane, std::int64_t first_row, std::span<double> values) {
  check_tiles(plane, first_row, std::ssize(values) / length(0));
  // With a null value of 0, cfitsio would not look for blanks at all.
  double blank = std::numeric_limits<double>::quiet_NaN();
  int any_blank = 0;
  int status = 0;
  fits_.check(fits_read_img(fits_.get(), TDOUBLE, (plane * length(1) + first_row) * length(0) + 1,
                            std::ssize(values), &blank, values.data(), &any_blank, &status));
}

void FitsTiles::check_tiles(std::int64_t plane, std::int64_t first_row, std::int64_t rows) {
  const auto count = [&](int axis) { return divide_rounding_up(length(axis), tile_size(axis)); };
  const auto extent = [&](int axis, std::int64_t index) {
    return std::min(tile_size(axis), length(axis) - index * tile_size(axis));
  };
  std::int64_t layer = 0;
  std::int64_t layers = 1;
  std::int64_t depth = 1;
  for (int axis = 2; axis < image().zndim; ++axis) {
    const std::int64_t index = plane % length(axis) / tile_size(axis);
    plane /= length(axis);
    layer += index * layers;
    layers *= count(axis);
    depth *= extent(axis, index);
  }
  for (std::int64_t down = first_row / tile_size(1); down * tile_size(1) < first_row + rows; ++down) {
    for (std::int64_t across = 0; across < count(0); ++across) {
      const std::int64_t tile = (layer * count(1) + down) * count(0) + across + 1;
      if (!is_sound(tile, extent(0, across) * extent(1, down) * depth))
        file_.fail_damaged(fmt::format("tile {} cannot be unpacked", tile));
    }
  }
}

bool FitsTiles::is_sound(std::int64_t tile, std::int64_t pixels) {
  const FITSfile& table = image();
  const int codec = table.compress_type;
  const std::string data = cell(table.cn_compressed, tile, codec == PLIO_1 ? TSHORT : TBYTE);
  // A tile that could not be quantised is in another column.
  if (data.empty() && table.cn_uncompressed > 0) return cell_length(table.cn_uncompressed, tile) == pixels;
  if (data.empty())
    return table.cn_gzip_data > 0 && is_sound_gzip(cell(table.cn_gzip_data, tile, TBYTE), pixels, true);
  if (codec == GZIP_1 || codec == GZIP_2) return is_sound_gzip(data, pixels, holds_floats());
  if (holds_floats()) return false;

  std::optional<std::size_t> used;
  if (codec == RICE_1) used = rice_length(data, pixels, table.rice_blocksize, table.rice_bytepix);
  if (codec == PLIO_1) used = plio_length(data);
  if (codec == HCOMPRESS_1)
    used = hcompress_length(data, pixels, table.zbitpix == BYTE_IMG || table.zbitpix == SHORT_IMG ? 32 : 64);
  stray_bytes_ |= used != data.size();
  return used.has_value();
}

bool FitsTiles::is_sound_gzip(std::string_view data, std::int64_t pixels, bool floats) const {
  const std::int64_t widest = pixels * (floats ? std::abs(image().zbitpix) / 8 : 4);
  const std::optional<std::int64_t> size = gunzipped_size(data, widest);
  return size == widest || (!floats && (size == pixels || size == 2 * pixels));
}

std::int64_t FitsTiles::cell_length(int column, std::int64_t tile) {
  LONGLONG count = 0;
  int status = 0;
  fits_.check(fits_read_descriptll(fits_.get(), column, tile, &count, nullptr, &status));
  if (count < 0 || count > std::min<std::int64_t>(file_.size(), INT32_MAX))
    file_.fail_damaged(fmt::format("the length of tile {} makes no sense", tile));
  return count;
}

std::string FitsTiles::cell(int column, std::int64_t tile, int type) {
  const std::int64_t count = cell_length(column, tile);
  std::string data(type == TSHORT ? 2 * count : count, '\0');
  int status = 0;
  if (count > 0)
    fits_.check(
        fits_read_col(fits_.get(), type, column, tile, 1, count, nullptr, data.data(), nullptr, &status));
  return data;
}

}  // namespace cairn::io
