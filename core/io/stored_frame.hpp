#pragma once

#include <optional>
#include <vector>

#include "core/image/plane.hpp"
#include "core/io/source_file.hpp"

namespace cairn::io {

/// How an uncompressed frame's samples lie in its file, in rows without padding.
struct SampleLayout {
  /// Where each channel starts, or the one start of pixels whose samples lie together.
  std::vector<std::int64_t> planes = {};
  bool bottom_up = false;
  bool big_endian = false;
  /// 16-bit values are stored less 32768.
  bool signed_codes = false;
  /// A pixel's last channel comes first.
  bool reversed = false;
};

/// A frame that can be read from its file in parts, with the same samples as ImageReader::read() gives.
class StoredFrame {
 public:
  /// Nothing if the frame needs decoding.
  static std::optional<StoredFrame> locate(ImageReader& reader, std::int64_t frame);

  const std::filesystem::path& path() const { return path_; }
  const Shape& shape() const { return shape_; }
  bool bottom_up() const { return layout_.bottom_up; }

  bool lies_in(const SourceFile& file) const { return file.path() == path_ && file.status() == status_; }
  /// Throws FileError if the file is no longer the one in which the frame was found.
  SourceFile open() const;

  /// Writes each channel's samples over `area` without padding, the channels `pitch` samples apart. Any
  /// number of threads may share the file, which comes from open(). Throws FileError if it changes meanwhile.
  void read(const SourceFile& file, const Rect& area, std::byte* samples, std::int64_t pitch) const;

 private:
  std::filesystem::path path_;
  platform::File::Status status_;
  Shape shape_;
  SampleLayout layout_;
};

/// Turns stored codes into settled samples. The two ranges do not overlap.
void decode_plain_samples(const std::byte* codes, std::int64_t count, SampleType type,
                          const SampleLayout& layout, std::byte* samples);

}  // namespace cairn::io
