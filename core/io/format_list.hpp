#pragma once

#include <array>

// A new format is entered here, and nowhere else. Its file in `formats` says all about it, in a Format.

namespace cairn {

/// Those that Cairn writes. New ones go last, since programs may have stored the numbers.
enum class FileFormat { tiff, fits, png, jpeg, bmp, xisf };

namespace io {

struct Format;

extern const Format kTiffFormat, kFitsFormat, kPngFormat, kJpegFormat, kBmpFormat, kWebpFormat, kSerFormat,
    kRawFormat, kXisfFormat, kHeifFormat, kVideoFormat, kGzipFitsFormat, kOmeCompanionFormat;

/// In the order in which messages and menus name them.
inline constexpr std::array kFormats{&kTiffFormat,        &kFitsFormat, &kPngFormat,   &kJpegFormat,
                                     &kBmpFormat,         &kWebpFormat, &kSerFormat,   &kRawFormat,
                                     &kXisfFormat,        &kHeifFormat, &kVideoFormat, &kGzipFitsFormat,
                                     &kOmeCompanionFormat};

}  // namespace io
}  // namespace cairn
