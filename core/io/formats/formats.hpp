#pragma once

#include <memory>

#include "core/io/output_file.hpp"
#include "core/io/source_file.hpp"
#include "core/io/writer.hpp"

// Each format's entry points.
namespace cairn::io {

/// Plain data is read in pieces that stay in the cache until they are dealt out to the planes.
inline constexpr std::int64_t kPieceBytes = 1 << 18;

std::unique_ptr<ImageReader> open_bmp(SourceFile file);
std::unique_ptr<ImageReader> open_fits(SourceFile file);
std::unique_ptr<ImageReader> open_jpeg(SourceFile file);
std::unique_ptr<ImageReader> open_png(SourceFile file);
std::unique_ptr<ImageReader> open_raw(SourceFile file);
std::unique_ptr<ImageReader> open_ser(SourceFile file);
std::unique_ptr<ImageReader> open_tiff(SourceFile file);
std::unique_ptr<ImageReader> open_webp(SourceFile file);

/// What to write, already checked against what the format can hold.
struct SaveJob {
  Shape shape;
  Axes axes;
  /// Only what is true of the saved image.
  Metadata metadata;
  /// To be asked for each frame once, in order.
  FrameSource frames;
  int jpeg_quality;
  /// Never empty, and puts the file's name before the text.
  Warn warn;
  /// For work that goes a long way without writing; the file looks at it too.
  std::stop_token stop;
};

void write_bmp(OutputFile& file, const SaveJob& job);
void write_fits(OutputFile& file, const SaveJob& job);
void write_jpeg(OutputFile& file, const SaveJob& job);
void write_png(OutputFile& file, const SaveJob& job);
void write_tiff(OutputFile& file, const SaveJob& job);

}  // namespace cairn::io
