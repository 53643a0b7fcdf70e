#include <cstdio>
// jpeglib.h needs FILE declared first.
#include <fitsio.h>
#include <jpeglib.h>
#include <lcms2.h>
#include <png.h>
#include <webp/encode.h>

#include <algorithm>

#include "tests/io/fixtures.hpp"

namespace cairn::test {
namespace {

using namespace std::string_literals;

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error("a test input could not be made");
}

int samples_of(const Image& image) {
  return image.channels() + (image.has_alpha() ? 1 : 0);
}

void set_layout(TIFF* tiff, std::int64_t width, std::int64_t height, int samples, int bits, int format) {
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<int>(width));
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<int>(height));
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, samples);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, format);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, samples >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
}

void write_blocks(TIFF* tiff, const Image& image) {
  std::uint16_t layout = 0;
  std::uint32_t width = image.width();
  std::uint32_t height = 16;
  TIFFGetField(tiff, TIFFTAG_PLANARCONFIG, &layout);
  const bool tiled = TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width) != 0;
  TIFFSetField(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height);
  const std::string pixels = interleaved(image);
  const std::size_t pixel_size = samples_of(image) * sample_bytes(image.type());
  const std::size_t part = layout == PLANARCONFIG_SEPARATE ? sample_bytes(image.type()) : pixel_size;
  std::uint32_t index = 0;
  for (std::size_t start = 0; start < pixel_size; start += part) {
    for (std::int64_t top = 0; top < image.height(); top += height) {
      for (std::int64_t left = 0; left < image.width(); left += width) {
        std::string block;
        for (std::int64_t y = top; y < top + height && (tiled || y < image.height()); ++y) {
          for (std::int64_t x = left; x < left + width; ++x) {
            const bool inside = x < image.width() && y < image.height();
            block += inside ? pixels.substr((y * image.width() + x) * pixel_size + start, part)
                            : std::string(part, 0);
          }
        }
        require((tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(tiff, index++, block.data(),
                                                                       std::ssize(block)) > 0);
      }
    }
  }
}

std::string padded(std::string text, std::size_t unit, char filler) {
  return text.append((unit - text.size() % unit) % unit, filler);
}

}  // namespace

TiffMaker::TiffMaker(const Path& path, const char* mode)
    : tiff_(TIFFOpen(path.string().c_str(), mode), TIFFClose) {
  require(tiff_ != nullptr);
}

TiffMaker& TiffMaker::page(const Image& image, const Tags& tags) {
  TIFF* tiff = tiff_.get();
  set_layout(tiff, image.width(), image.height(), samples_of(image), 8 * sample_bytes(image.type()),
             image.type() == SampleType::f32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
  const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
  if (image.has_alpha()) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
  if (tags) tags(tiff);
  write_blocks(tiff, image);
  require(TIFFWriteDirectory(tiff) != 0);
  return *this;
}

TiffMaker& TiffMaker::row(std::string bytes, int width, int bits, int format, const Tags& tags) {
  set_layout(tiff_.get(), width, 1, 1, bits, format);
  if (tags) tags(tiff_.get());
  require(TIFFWriteEncodedStrip(tiff_.get(), 0, bytes.data(), std::ssize(bytes)) > 0);
  require(TIFFWriteDirectory(tiff_.get()) != 0);
  return *this;
}

TiffMaker::Tags tiff_tag(std::uint32_t tag, int value) {
  return [=](TIFF* tiff) { TIFFSetField(tiff, tag, value); };
}

TiffMaker::Tags tiff_description(const std::string& text) {
  return [=](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, text.c_str()); };
}

std::string jpeg_of(const Image& image, const JpegSettings& settings) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = image.width();
  jpeg.image_height = image.height();
  jpeg.input_components = image.channels();
  jpeg.in_color_space = image.channels() == 1 ? JCS_GRAYSCALE : image.channels() == 3 ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
  jpeg.arith_code = settings.arithmetic;
  if (settings.progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  const std::string exif = "Exif\0\0"s + settings.exif;
  if (!settings.exif.empty())
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(exif.data()), exif.size());
  std::string pixels = interleaved(image);
  for (std::int64_t y = 0; y < image.height(); ++y) {
    auto* row = reinterpret_cast<JSAMPROW>(&pixels[y * image.width() * image.channels()]);
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(bytes, bytes + size);
  std::free(bytes);
  return file;
}

std::string png_of(const Image& image, bool interlaced, const std::string& exif) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep bytes, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(bytes, bytes + size);
  };
  png_set_write_fn(png, &file, append, [](png_structp) {});
  png_set_IHDR(
      png, info, image.width(), image.height(), 8 * sample_bytes(image.type()),
      (image.channels() == 3 ? PNG_COLOR_MASK_COLOR : 0) | (image.has_alpha() ? PNG_COLOR_MASK_ALPHA : 0),
      interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, 0, 0);
  std::vector<png_byte> block(exif.begin(), exif.end());
  if (!block.empty()) png_set_eXIf_1(png, info, block.size(), block.data());
  png_write_info(png, info);
  std::string pixels = interleaved_big_endian(image);
  std::vector<png_bytep> rows(image.height());
  for (std::size_t y = 0; y < rows.size(); ++y)
    rows[y] = reinterpret_cast<png_bytep>(&pixels[y * pixels.size() / rows.size()]);
  png_write_image(png, rows.data());
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

std::string webp_of(const Image& image) {
  const std::string pixels = interleaved(image);
  std::uint8_t* bytes = nullptr;
  const std::size_t size = (image.has_alpha() ? WebPEncodeLosslessRGBA : WebPEncodeLosslessRGB)(
      reinterpret_cast<const std::uint8_t*>(pixels.data()), image.width(), image.height(),
      image.width() * samples_of(image), &bytes);
  std::string file(bytes, bytes + size);
  WebPFree(bytes);
  return file;
}

std::string bmp_file(int width, int height, int bits, int compression, const std::string& rest,
                     const std::string& pixels) {
  const int start = 54 + static_cast<int>(rest.size());
  const auto size = static_cast<int>(pixels.size());
  return "BM" +
         bytes_of(
             {start + size, 0, start, 40, width, height, bits << 16 | 1, compression, size, 0, 0, 0, 0}) +
         rest + pixels;
}

std::string bmp_of(const Image& image) {
  std::string pixels;
  for (std::int64_t y = image.height() - 1; y >= 0; --y) {
    for (std::int64_t x = 0; x < image.width(); ++x) {
      for (const int channel : {2, 1, 0})
        pixels += static_cast<char>(static_cast<int>(image.at(x, y, channel)));
    }
    pixels = padded(pixels, 4, 0);
  }
  return bmp_file(image.width(), image.height(), 24, 0, "", pixels);
}

std::string exif_block(int orientation) {
  const auto number = [](int value, int size) {
    std::string bytes = bytes_of({value}).substr(0, size);
    std::ranges::reverse(bytes);
    return bytes;
  };
  const auto entry = [&](int tag, int type, int count, const std::string& value) {
    return number(tag, 2) + number(type, 2) + number(count, 4) + padded(value, 4, 0);
  };
  constexpr int kPhoto = 8 + 2 + 4 * 12 + 4;
  constexpr int kValues = kPhoto + 2 + 3 * 12 + 4;
  return "MM\0*"s + number(8, 4) + number(4, 2) + entry(271, 2, 5, number(kValues + 8, 4)) +
         entry(272, 2, 4, "One") + entry(274, 3, 1, number(orientation, 2)) +
         entry(34665, 4, 1, number(kPhoto, 4)) + number(0, 4) + number(3, 2) +
         entry(33434, 5, 1, number(kValues, 4)) + entry(34855, 3, 1, number(800, 2)) +
         entry(37500, 7, 4, "NOTE") + number(0, 4) + number(1, 4) + number(4, 4) + "Acme\0\0"s;
}

std::string fits_unit(int bitpix, const std::vector<std::int64_t>& axes,
                      const std::vector<std::string>& cards, const std::string& data, bool extension) {
  std::vector<std::string> all{extension ? "XTENSION='IMAGE   '" : "SIMPLE=T",
                               "BITPIX=" + std::to_string(bitpix), "NAXIS=" + std::to_string(axes.size())};
  for (std::size_t i = 0; i < axes.size(); ++i)
    all.push_back("NAXIS" + std::to_string(i + 1) + "=" + std::to_string(axes[i]));
  if (extension) all.insert(all.end(), {"PCOUNT=0", "GCOUNT=1"});
  all.insert(all.end(), cards.begin(), cards.end());
  std::string header;
  for (const std::string& card : all) {
    const std::string value = card.substr(card.find('=') + 1);
    const std::string indent(value[0] == '\'' ? 0 : 20 - value.size(), ' ');
    header += padded(padded(card.substr(0, card.find('=')), 8, ' ').append("= ").append(indent).append(value),
                     80, ' ');
  }
  return padded(header + "END", 2880, ' ') + padded(data, 2880, 0);
}

std::string fits_of(const Image& stored, std::vector<std::string> cards) {
  std::string data;
  for (const std::uint16_t value : stored.samples<std::uint16_t>()) {
    data += {static_cast<char>((value - 32768) >> 8), static_cast<char>(value)};
  }
  std::vector axes{stored.width(), stored.height()};
  if (stored.channels() > 1) axes.push_back(stored.channels());
  cards.emplace_back("BZERO=32768");
  return fits_unit(16, axes, cards, data);
}

void write_compressed_fits(const Path& path, const Image& stored, int codec, std::vector<long> tile) {
  fitsfile* fits = nullptr;
  int status = 0;
  std::array<long, 3> size{static_cast<long>(stored.width()), static_cast<long>(stored.height()),
                           stored.channels()};
  const auto type = static_cast<std::size_t>(stored.type());
  Image values = stored.clone();
  std::filesystem::remove(path);
  fits_create_diskfile(&fits, path.string().c_str(), &status);
  fits_set_compression_type(fits, codec, &status);
  fits_set_tile_dim(fits, std::ssize(tile), tile.data(), &status);
  fits_set_dither_seed(fits, 1, &status);
  fits_create_img(fits, std::array{BYTE_IMG, USHORT_IMG, FLOAT_IMG}[type], size[2] > 1 ? 3 : 2, size.data(),
                  &status);
  fits_write_key_str(fits, "OBJECT", "M 27", "", &status);
  fits_write_img(fits, std::array{TBYTE, TUSHORT, TFLOAT}[type], 1, stored.shape().samples(), values.bytes(),
                 &status);
  fits_close_file(fits, &status);
  require(status == 0);
}

std::string ser_header(int colour, int byte_order, int width, int height, int bits, int frames) {
  return padded("LUCAM-RECORDER" + bytes_of({0, colour, byte_order, width, height, bits, frames}), 178, 0);
}

std::string avi_of(const std::vector<Image>& frames) {
  const auto chunk = [](const std::string& name, const std::string& data) {
    return name + bytes_of({static_cast<int>(data.size())}) + data;
  };
  const auto width = static_cast<int>(frames.front().width());
  const auto height = static_cast<int>(frames.front().height());
  const auto count = static_cast<int>(frames.size());
  const std::string file = padded(bytes_of({40'000, 0, 0, 0, count, 0, 1, 0, width, height}), 56, 0);
  const std::string stream = padded("vidsY800" + bytes_of({0, 0, 0, 1, 25, 0, count}), 56, 0);
  const std::string coding = padded(bytes_of({40, width, height, 8 << 16 | 1}) + "Y800", 40, 0);
  const std::string header =
      chunk("avih", file) + chunk("LIST", "strl" + chunk("strh", stream) + chunk("strf", coding));
  std::string pictures;
  for (const Image& frame : frames) pictures += chunk("00dc", interleaved(frame));
  return chunk("RIFF", "AVI " + chunk("LIST", "hdrl" + header) + chunk("LIST", "movi" + pictures));
}

void write_dng(const Path& path, const Image& sensor, const DngSettings& settings) {
  TiffMaker maker(path);
  maker.page(constant_image({32, 24, 3, SampleType::u8}, 99), [&](TIFF* tiff) {
    const std::array<std::uint8_t, 4> version{1, 4, 0, 0};
    const std::array srgb_from_xyz{3.2406F, -1.5372F, -0.4986F, -0.9689F, 1.8758F,
                                   0.0415F, 0.0557F,  -0.2040F, 1.0570F};
    const toff_t child = 0;
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    TIFFSetField(tiff, TIFFTAG_DNGVERSION, version.data());
    TIFFSetField(tiff, TIFFTAG_MAKE, "Acme");
    TIFFSetField(tiff, TIFFTAG_MODEL, "One");
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, settings.orientation);
    TIFFSetField(tiff, TIFFTAG_COLORMATRIX1, 9, srgb_from_xyz.data());
    TIFFSetField(tiff, TIFFTAG_CALIBRATIONILLUMINANT1, 21);
    TIFFSetField(tiff, TIFFTAG_ASSHOTNEUTRAL, 3, settings.neutral.data());
    TIFFSetField(tiff, TIFFTAG_SUBIFD, 1, &child);
  });
  maker.page(sensor, [&](TIFF* tiff) {
    const std::vector<float> black(sensor.channels(), kDngBlack);
    const std::vector<std::uint32_t> white(sensor.channels(), kDngWhite);
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, 0);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, sensor.channels() == 1 ? PHOTOMETRIC_CFA : 34892);
    TIFFSetField(tiff, TIFFTAG_BLACKLEVEL, sensor.channels(), black.data());
    TIFFSetField(tiff, TIFFTAG_WHITELEVEL, sensor.channels(), white.data());
    if (sensor.channels() != 1) return;
    const std::uint16_t period = settings.filter.size() == 4 ? 2 : 6;
    const std::array size{period, period};
    std::string colours = settings.filter;
    for (char& letter : colours) letter = static_cast<char>(std::string("RGB").find(letter));
    TIFFSetField(tiff, TIFFTAG_CFAREPEATPATTERNDIM, size.data());
    TIFFSetField(tiff, TIFFTAG_CFAPATTERN, period * period, colours.data());
  });
}

std::vector<std::uint8_t> gamma_profile(double gamma) {
  cmsToneCurve* curve = cmsBuildGamma(nullptr, gamma);
  const std::array curves{curve, curve, curve};
  const cmsCIExyY white{0.3127, 0.3290, 1};
  const cmsCIExyYTRIPLE primaries{{0.64, 0.33, 1}, {0.30, 0.60, 1}, {0.15, 0.06, 1}};
  cmsHPROFILE profile =
      gamma > 0 ? cmsCreateRGBProfile(&white, &primaries, curves.data()) : cmsCreate_sRGBProfile();
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile, nullptr, &size);
  std::vector<std::uint8_t> bytes(size);
  cmsSaveProfileToMem(profile, bytes.data(), &size);
  cmsCloseProfile(profile);
  cmsFreeToneCurve(curve);
  return bytes;
}

}  // namespace cairn::test
