#pragma once

#include "core/io/formats/fits_handle.hpp"

namespace cairn::io {

/// Reads a compressed image, letting cfitsio decode only tiles that were found sound.
class FitsTiles {
 public:
  /// `unit` holds the image. Fails for a way of compressing that cfitsio would misread.
  FitsTiles(const SourceFile& file, int unit);

  /// Reading less than a whole row of tiles would unpack them again for each part.
  std::int64_t tile_height() const { return std::min(tile_size(1), length(1)); }

  /// Scaled values of whole rows, with NaN where they are blank. Planes count through all further axes.
  void read_rows(std::int64_t plane, std::int64_t first_row, std::span<double> values);

  /// Whether a tile so far went on after its last pixel.
  bool met_stray_bytes() const { return stray_bytes_; }

 private:
  FITSfile& image() const { return *fits_.get()->Fptr; }
  std::int64_t length(int axis) const { return axis < image().zndim ? image().znaxis[axis] : 1; }
  std::int64_t tile_size(int axis) const { return axis < image().zndim ? image().tilesize[axis] : 1; }
  bool holds_floats() const;

  void check_tiles(std::int64_t plane, std::int64_t first_row, std::int64_t rows);
  /// Tiles count from 1.
  bool is_sound(std::int64_t tile, std::int64_t pixels);
  bool is_sound_gzip(std::string_view data, std::int64_t pixels, bool floats) const;
  std::int64_t cell_length(int column, std::int64_t tile);
  std::string cell(int column, std::int64_t tile, int type);

  const SourceFile& file_;
  FitsHandle fits_;
  bool stray_bytes_ = false;
};

}  // namespace cairn::io
