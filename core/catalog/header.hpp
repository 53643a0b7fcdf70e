#pragma once

#include "core/catalog/role.hpp"
#include "core/io/capture.hpp"
#include "core/io/reader.hpp"
#include "core/runtime/workers.hpp"

namespace cairn {

using Paths = std::vector<std::filesystem::path>;

/// What a file's header and name say about where it belongs.
struct FileHeader {
  std::filesystem::path path;
  FileStamp stamp = {};
  Role role = Role::light;
  /// Why it cannot be read, if so. The rest may then be empty.
  std::string problem = {};
  std::string format = {};
  Axes axes = {};
  /// The first page as it is stored, and each page once developed.
  Shape stored = {};
  std::vector<Shape> shapes = {};
  bool raw = false;
  /// It has FITS cards, as an XISF file does too.
  bool astronomical = false;
  Capture capture = {};
  /// In its usual spelling: the header's, else one that the file's or its folder's name gives.
  std::string filter = {};
  std::string camera = {};
  std::optional<double> exposure = {};
  std::optional<double> gain = {};
  std::optional<double> temperature = {};
  std::optional<PixelSize> pixel_size = {};
  /// Any program made it from several frames.
  bool is_stack = false;
  /// As Metadata::history.
  std::string history = {};
  bool has_recipe = false;
  /// As in FileInfo.
  bool video = false;
  int series = 1;
};

using SharedHeader = std::shared_ptr<const FileHeader>;
using Headers = std::vector<SharedHeader>;

/// A failure becomes the header's problem.
SharedHeader read_header(const std::filesystem::path& path);
Headers read_headers(const Paths& paths, const Workers& workers);

/// Whether both files name a filter, and not the same one.
bool differ_in_filter(const std::filesystem::path& one, const std::filesystem::path& other);

Paths paths_of(const Headers& files);
/// Of all their frames, in seconds; nothing if any is unknown.
std::optional<double> total_exposure(const Headers& files);
/// "1/250 s", "30 s", "12 min", "3 h 20 min".
std::string describe_exposure(double seconds);

}  // namespace cairn
