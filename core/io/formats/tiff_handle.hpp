#pragma once

#include <tiffio.h>

#include <exception>
#include <string>

#include "core/io/source_file.hpp"

namespace cairn::io {

/// libtiff on a SourceFile, with no memory map (which would crash if the file shrank) and with its
/// errors and its warnings of lost data collected.
class TiffHandle {
 public:
  explicit TiffHandle(const SourceFile& file);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;

  TIFF* get() const { return tiff_.get(); }
  const SourceFile& file() const { return file_; }

  /// The current page's value of a one-number tag. T must be the type that libtiff documents for it.
  template <class T>
  T field(std::uint32_t tag, T fallback) const {
    TIFFGetField(get(), tag, &fallback);
    return fallback;
  }

  /// Moves to the next page; false after the last.
  bool next_page();
  /// Until the next move, reading throws Cancelled once `stop` is set.
  void go_to(std::uint64_t directory_offset, std::stop_token stop = {});

  /// Fails unless the decoding call that returned `succeeded` also went without complaint.
  void check_decoding(bool succeeded);

 private:
  void check_directory(bool succeeded);
  static tmsize_t on_read(thandle_t handle, void* bytes, tmsize_t count);
  static toff_t on_seek(thandle_t handle, toff_t offset, int whence);

  const SourceFile& file_;
  std::stop_token stop_;
  std::uint64_t position_ = 0;
  std::int64_t pages_seen_ = 0;
  bool hit_end_ = false;
  std::string complaint_;
  std::exception_ptr read_failure_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace cairn::io
