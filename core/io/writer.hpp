#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>

#include "core/io/format_list.hpp"
#include "core/io/reader.hpp"

namespace cairn {

/// The format that a name's extension asks for, if Cairn writes it.
std::optional<FileFormat> output_format(const std::filesystem::path& path);
/// "TIFF", "PNG", …
const char* format_name(FileFormat format);
SampleType deepest_type(FileFormat format);

struct SaveOptions {
  bool overwrite = false;
  int jpeg_quality = 95;
  /// If set, it gives the recipe that the file carries in place of the image's own. It is asked once the
  /// first frame is made.
  std::function<std::string()> recipe = {};
  /// Whether the file says where it was taken, if its source did.
  bool location = true;
};

/// Throws the FileError that saving would end in, as far as that can be known beforehand: an unknown
/// extension, a missing or read-only folder, an existing file, or a shape that the format cannot hold.
void check_can_save(const std::filesystem::path& path, const Shape& shape, const Axes& axes,
                    const SaveOptions& options);

/// Gives the frames to save, asked for once each and in order. All have one shape.
using FrameSource = std::function<std::shared_ptr<const Image>(std::int64_t frame)>;

/// Writes the whole file or, throwing, leaves the folder as it was. Samples are stored as they are.
void save_frames(const std::filesystem::path& path, const Axes& axes, const FrameSource& frames,
                 const SaveOptions& options, const Warn& warn, const std::stop_token& stop);

/// save_frames() for one image.
void save_image(const std::filesystem::path& path, const Image& image, const SaveOptions& options = {},
                const Warn& warn = {}, const std::stop_token& stop = {});

/// Writes text as safely as an image, replacing any file of that name.
void save_text(const std::filesystem::path& path, std::string_view text);

}  // namespace cairn
