#pragma once

#include "core/io/video/index.hpp"

// From FFmpeg's pictures to Cairn's images.
namespace cairn::io {

bool is_interlaced(const AVFrame& frame);

/// Fills in the index's shape, orientation, metadata, greys and warnings.
void describe_pictures(const AVFrame& first, const Demuxer& demuxer, const SourceFile& file,
                       VideoIndex& index);

/// Grey and Bayer samples are copied. Colours are converted as the ffmpeg program does by default.
class PictureConverter {
 public:
  /// Not yet turned. Nothing if the picture is not like the video's first.
  std::optional<Image> convert(const AVFrame& frame, const VideoIndex& index);

 private:
  Owned<SwsContext> context_;
  /// The layout, matrix and range that it was made for.
  std::array<int, 3> setup_{};
  std::vector<std::byte> pixels_;
};

}  // namespace cairn::io
