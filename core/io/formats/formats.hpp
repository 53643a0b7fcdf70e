#pragma once

#include <memory>

#include "core/io/output_file.hpp"
#include "core/io/source_file.hpp"
#include "core/io/writer.hpp"
#include "core/io/written_formats.hpp"

// What a format supplies.
namespace cairn::io {

/// Plain data is read in pieces that stay in the cache until they are dealt out to the planes.
inline constexpr std::int64_t kPieceBytes = 1 << 18;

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

struct Writing {
  FormatTraits traits;
  void (*write)(OutputFile& file, const SaveJob& job);
};

/// All that Cairn knows of a format. Each is listed in format_list.hpp.
struct Format {
  static constexpr std::int64_t kHeadBytes = 64;

  const char* name;
  /// Those that a folder is searched for: in lower case, without dots, separated by spaces.
  std::string_view extensions;
  /// `head` is the file's first kHeadBytes, or all of a shorter one. No two formats may claim one file.
  bool (*recognises)(std::string_view head, const SourceFile& file);
  /// Some of its files have no signature, so it gets those with its extensions that nothing else explains.
  bool known_by_extension = false;
  std::unique_ptr<ImageReader> (*open)(SourceFile file);
  std::optional<Writing> writing = {};
};

/// Format::open for a reader that is made from its file.
template <class Reader>
std::unique_ptr<ImageReader> open_with(SourceFile file) {
  return std::make_unique<Reader>(std::move(file));
}

const Format& format_of(FileFormat id);

}  // namespace cairn::io
