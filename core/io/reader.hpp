#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>

#include "core/image/error.hpp"
#include "core/image/image.hpp"

namespace cairn {

/// How a file's frames are laid out. Frame `t * slices + z` is slice z at time t.
struct Axes {
  std::int64_t slices = 1;
  std::int64_t times = 1;

  std::int64_t frames() const { return slices * times; }
  bool operator==(const Axes&) const = default;
};

/// What a file's header says.
struct FileInfo {
  /// "TIFF", "ImageJ TIFF", "FITS", …
  std::string format;
  /// The first frame's, as read() returns it.
  Shape shape;
  Axes axes;
  Metadata metadata;
  /// Its frames are a film's.
  bool video = false;
  /// How many separate images or stacks its data set has.
  int series = 1;
  /// If its frames lie in several files, or in another: all of those, in their order.
  std::vector<std::filesystem::path> parts = {};
};

/// An open image file. Every failure is a FileError. One thread may use it at a time.
class ImageReader {
 public:
  virtual ~ImageReader() = default;

  virtual const FileInfo& info() const = 0;
  /// Pages of one file may differ.
  virtual Shape frame_shape(std::int64_t /*frame*/) const { return info().shape; }
  /// A settled image with its metadata. A colour sensor's mosaic stays a mosaic: see develop().
  virtual Image read(std::int64_t frame, const Warn& warn, const std::stop_token& stop) = 0;
  /// Throws at once if the frame is known to be unreadable, as the one at which a capture broke off is.
  virtual void check_frame(std::int64_t /*frame*/) const {}
};

/// Picks the format by content, reads the header and checks it against Cairn's limits.
std::unique_ptr<ImageReader> open_image(const std::filesystem::path& path);
/// `series` counts from 1 over the file's whole data set; 0 is the file's own.
std::unique_ptr<ImageReader> open_series(const std::filesystem::path& path, int series);

}  // namespace cairn
