#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/image/shape.hpp"
#include "core/io/format_list.hpp"

// What the engine and the programs know of the formats that Cairn writes, so that none keeps a list.

namespace cairn {

struct FormatTraits {
  FileFormat id;
  /// Those that ask for it: in lower case, without dots, separated by spaces, the usual one first.
  std::string_view extensions;
  SampleType deepest;
  std::int64_t longest_side = kMaxSide;
  std::optional<int> most_gigapixels = {};
  /// It takes many frames and any number of channels.
  bool holds_stacks = false;
  bool carries_recipe = false;
  /// Its samples are read as numbers, not only looked at as a picture.
  bool for_measurements = false;
  /// Its header is FITS cards, and its readers expect linear data.
  bool astronomical = false;
  /// It follows SaveOptions::jpeg_quality.
  bool lossy = false;
};

/// In the order in which to offer them. A format's place here is not its number.
std::vector<FileFormat> written_formats();
const FormatTraits& traits_of(FileFormat format);
bool is_astronomical(std::optional<FileFormat> format);
/// With their dots, the usual one first: ".tif", ".tiff".
std::vector<std::string> extensions_of(FileFormat format);

/// ".tif, .fits, .png, .jpg or .bmp".
std::string describe_written_extensions();
/// "TIFF or FITS": those that hold anything.
std::string describe_roomy_formats();

}  // namespace cairn
