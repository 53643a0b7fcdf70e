#pragma once

#include <tiffio.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/io/reader.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/images.hpp"

// Makes input files without Cairn's writers: through the formats' own libraries, or byte by byte.
namespace cairn::test {

using enum SampleType;

using Path = std::filesystem::path;

/// Samples pixel by pixel, alpha last, little-endian.
std::string interleaved(const Image& image);
/// The same with each sample's bytes reversed.
std::string interleaved_big_endian(const Image& image);
Image image_of(const Shape& shape, const std::vector<double>& planes);
/// Gentle gradients, which lossy codecs keep to within a few levels.
Image smooth_image(const Shape& shape);
/// Where the pixel at (x, y) comes from `pick(x, y)`.
Image rearranged(
    const Image& image, std::int64_t width, std::int64_t height,
    const std::function<std::pair<std::int64_t, std::int64_t>(std::int64_t, std::int64_t)>& pick);
Image upside_down(const Image& image);
/// What a sensor with this square of letters, such as "RGGB", records of a scene.
Image through_filter(const Image& rgb, const std::string& letters);
double largest_difference(const Image& first, const Image& second);

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

/// A TIFF file being written by libtiff, finished when this goes away.
class TiffMaker {
 public:
  using Tags = std::function<void(TIFF*)>;

  /// `mode` is libtiff's: "wb" for big-endian, "w8" for BigTIFF.
  explicit TiffMaker(const Path& path, const char* mode = "w");

  /// `tags` may change the layout and the codec, or add anything else.
  TiffMaker& page(const Image& image, const Tags& tags = {});
  /// One grey row of `width` samples, given as stored.
  TiffMaker& row(std::string bytes, int width, int bits, int format, const Tags& tags = {});

 private:
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_;
};

TiffMaker::Tags tiff_tag(std::uint32_t tag, int value);
TiffMaker::Tags tiff_description(const std::string& text);

struct JpegSettings {
  bool progressive = false;
  bool arithmetic = false;
  std::string exif = {};
};
/// Four channels are written as Adobe's inverted CMYK.
std::string jpeg_of(const Image& image, const JpegSettings& settings = {});
std::string png_of(const Image& image, bool interlaced = false, const std::string& exif = {});
std::string webp_of(const Image& image);
/// 24 bits a pixel, bottom row first.
std::string bmp_of(const Image& image);
/// `rest` holds masks or a palette, and `pixels` the data.
std::string bmp_file(int width, int height, int bits, int compression, const std::string& rest,
                     const std::string& pixels);

/// A big-endian EXIF block from camera "Acme One", exposed for 1/4 s at ISO 800, with a maker note.
std::string exif_block(int orientation);

/// One header and data unit. `cards` are "KEY=value", with text values quoted.
std::string fits_unit(int bitpix, const std::vector<std::int64_t>& axes,
                      const std::vector<std::string>& cards, const std::string& data, bool extension = false);
/// A 16-bit image whose first row is stored first.
std::string fits_of(const Image& stored, std::vector<std::string> cards = {});
/// `codec` is one of cfitsio's, such as RICE_1. Floats are quantised. `tile` has a length for each axis.
void write_compressed_fits(const Path& path, const Image& stored, int codec, std::vector<long> tile = {});

std::string ser_header(int colour, int byte_order, int width, int height, int bits, int frames);
/// Uncompressed, from grey 8-bit frames whose width is a multiple of 4.
std::string avi_of(const std::vector<Image>& frames);

struct DngSettings {
  std::string filter = "RGGB";
  int orientation = 1;
  /// The camera's response to white.
  std::array<float, 3> neutral{0.5F, 1, 0.8F};
};
inline constexpr int kDngBlack = 512;
inline constexpr int kDngWhite = 16383;
/// A camera whose primaries are sRGB's, with a preview as the first page. Three channels make a linear DNG.
void write_dng(const Path& path, const Image& sensor, const DngSettings& settings = {});

/// An RGB profile with sRGB's primaries and a plain gamma curve; for 0, sRGB itself.
std::vector<std::uint8_t> gamma_profile(double gamma);

/// A scratch folder with short ways to read what is put in it.
class Files : public ScratchFolder {
 public:
  Path put(const std::string& name, const std::string& bytes) const;
  /// Collects warnings in `warnings`.
  Image read(const Path& name, std::int64_t frame = 0);
  FileInfo info(const Path& name) const;
  /// The cause with which reading every frame fails; empty if it does not. Throws if another file is named.
  std::string refusal(const Path& name);
  std::vector<std::string> names() const;

  std::string warnings;
};

/// The cause of the FileError that `action` throws; empty if it does not.
std::string cause_of(const std::function<void()>& action);

}  // namespace cairn::test

#define VERIFY_CONTAINS(text, part)                                                                        \
  do {                                                                                                     \
    const std::string& searched = (text);                                                                  \
    QVERIFY2(searched.find(part) != std::string::npos, ("\"" + searched + "\" lacks: " + (part)).c_str()); \
  } while (false)
