#pragma once

#include "core/io/reader.hpp"
#include "core/io/source_file.hpp"
#include "core/io/stored_frame.hpp"

namespace cairn::io {

/// What all formats share. A format's constructor fills in the metadata and ends with describe_file().
class FileReader : public ImageReader {
 public:
  const FileInfo& info() const final { return info_; }
  Image read(std::int64_t frame, const Warn& warn, const std::stop_token& stop) final;
  const SourceFile& file() const { return file_; }
  /// Nothing unless decode() would only copy the frame's samples, with no alpha and no warning.
  virtual std::optional<SampleLayout> plain_layout(std::int64_t /*frame*/) { return std::nullopt; }

 protected:
  explicit FileReader(SourceFile file) : file_(std::move(file)) {}

  void describe_file(std::string format, const Shape& shape, const Axes& axes = {});
  bool leaves_series_out() const { return info_.series > 1 && file_.series() == 0; }

  /// The frame's samples, upright. `warn` is never empty, and puts the file's name before the text.
  virtual Image decode(std::int64_t frame, const Warn& warn, const std::stop_token& stop) = 0;

  SourceFile file_;
  FileInfo info_;
};

/// The warning of a format that had to narrow its samples.
inline constexpr const char* kRoundedToFloat = "some values were rounded to fit 32-bit float.";
inline constexpr const char* kStrayBytes =
    "stray bytes follow the picture data, which can be a sign of damage.";

inline constexpr const char* kHighDynamicRange =
    "it has a high dynamic range, which Cairn stacks as stored, so the picture may look flat.";

/// `what` is such as "images".
inline std::string only_first_of(int count, const std::string& what) {
  return "only the first of its " + std::to_string(count) + " " + what +
         " is used, unless another series is chosen.";
}

}  // namespace cairn::io
