// Every format but TIFF and RAW, read from files that Cairn did not write.

#include <cmath>
#include <fstream>
#include <sstream>

#include "core/io/file_facts.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;
using namespace std::string_literals;

namespace {

template <class T>
std::string big_endian(std::initializer_list<T> values) {
  std::string bytes;
  for (const T value : values) {
    const std::string one = bytes_of({value});
    bytes.append(one.rbegin(), one.rend());
  }
  return bytes;
}

Image turned_clockwise(const Image& image) {
  return rearranged(image, image.height(), image.width(),
                    [&](auto x, auto y) { return std::pair(y, image.height() - 1 - x); });
}

}  // namespace

class FormatsTest : public QObject {
  Q_OBJECT
  Files files;

  Image read(const std::string& bytes, std::int64_t frame = 0) {
    return files.read(files.put("a", bytes), frame);
  }
  FileInfo info(const std::string& bytes) { return files.info(files.put("a", bytes)); }

 private slots:
  void init() { files.warnings.clear(); }

  void content_decides_the_format() {
    QCOMPARE(files.info(files.put("a.jpg", png_of(smooth_image({8, 8, 3, u8})))).format, "PNG");
  }

  void png_alpha_is_not_premultiplied() {
    for (const SampleType type : {u8, u16}) {
      for (const int channels : {1, 3}) {
        Image image = random_image({37, 19, channels, type}, 1);
        image.add_alpha();
        std::copy_n(random_image(image.shape(), 2).bytes(), image.shape().plane_bytes(), image.alpha_bytes());
        COMPARE_IMAGES(read(png_of(image)), image);
        COMPARE_IMAGES(read(png_of(image, true)), image);
      }
    }
  }

  void a_frame_70000_pixels_wide_opens() {
    const Image image = random_image({70'000, 2, 3, u16}, 1);
    COMPARE_IMAGES(read(png_of(image)), image);
    COMPARE_IMAGES(read(fits_of(image)), upside_down(image));
    TiffMaker(files / "a.tif").page(image);
    COMPARE_IMAGES(files.read("a.tif"), image);
  }

  void a_45_megapixel_colour_frame_opens() {
    const Path path = files.put("large.ser", ser_header(100, 0, 8256, 5504, 16, 1));
    std::filesystem::resize_file(path, 178 + std::uintmax_t{8256} * 5504 * 6 - 6);
    std::ofstream(path, std::ios::app) << bytes_of<std::uint16_t>({1000, 2000, 3000});
    const Image image = files.read(path);
    QCOMPARE(image.shape(), (Shape{8256, 5504, 3, u16}));
    for (int channel = 0; channel < 3; ++channel) {
      QCOMPARE(image.at(8254, 5503, channel), 0);
      QCOMPARE(image.at(8255, 5503, channel), 1000 * (channel + 1));
    }
  }

  void every_kind_of_jpeg_is_read() {
    for (const int channels : {1, 3}) {
      const Image image = smooth_image({50, 35, channels, u8});
      for (const JpegSettings& kind : {JpegSettings{}, {.progressive = true}, {.arithmetic = true}}) {
        QVERIFY(largest_difference(read(jpeg_of(image, kind)), image) <= 4);
      }
    }
    QCOMPARE(files.warnings, "");
    const Image rgb = read(jpeg_of(image_of({1, 1, 4, u8}, {0, 255, 100, 204})));
    QVERIFY(largest_difference(rgb, image_of({1, 1, 3, u8}, {0, 204, 80})) <= 1);
  }

  void harmless_jpeg_flaws_still_open() {
    const std::string jpeg = jpeg_of(smooth_image({50, 35, 3, u8}));
    const Image expected = read(jpeg);
    COMPARE_IMAGES(read(jpeg + "a phone's trailer"), expected);
    COMPARE_IMAGES(read(std::string(jpeg).insert(jpeg.find("\xFF\xDB"), "pad")), expected);
    QCOMPARE(files.warnings, "");
    COMPARE_IMAGES(read(jpeg.substr(0, jpeg.size() - 2)), expected);
    VERIFY_CONTAINS(files.warnings, "end marker");
  }

  void jpeg_with_lost_data_gets_no_grey_band() {
    const std::string jpeg = jpeg_of(random_image({64, 64, 3, u8}, 1));
    VERIFY_CONTAINS(files.refusal(files.put("a", jpeg.substr(0, jpeg.size() / 2) + "\xFF\xD9")), "damaged");
    const std::string scans = jpeg_of(random_image({64, 64, 3, u8}, 1), {.progressive = true});
    VERIFY_CONTAINS(files.refusal(files.put("a", scans.substr(0, scans.rfind("\xFF\xC4")))), "ends early");
  }

  void exif_turns_the_picture_and_names_the_camera() {
    const Image image = smooth_image({24, 16, 3, u8});
    std::string webp = webp_of(image);
    const std::string exif = exif_block(6);
    webp = "WEBPVP8X" + bytes_of({10, 8}) + "\x17\0\0\x0F\0\0"s + webp.substr(12) + "EXIF" +
           bytes_of({static_cast<int>(exif.size())}) + exif;
    webp = "RIFF" + bytes_of({static_cast<int>(webp.size())}) + webp;
    for (const std::string& file : {jpeg_of(image, {.exif = exif}), png_of(image, false, exif), webp}) {
      const Image shown = read(file);
      QVERIFY(largest_difference(shown, turned_clockwise(image)) <= 3);
      QCOMPARE(shown.metadata.camera, "Acme One");
      QCOMPARE(shown.metadata.exposure_seconds, 0.25);
      QCOMPARE(shown.metadata.gain, 800.0);
    }
  }

  void broken_exif_costs_only_the_exif() {
    const Image image = smooth_image({16, 16, 1, u8});
    const std::string exif = exif_block(1);
    for (std::size_t at = 0; at < exif.size(); ++at) {
      for (const std::string& broken : {exif.substr(0, at), std::string(exif).replace(at, 1, "\xFF")}) {
        QVERIFY(largest_difference(read(jpeg_of(image, {.exif = broken})), image) <= 1);
      }
    }
  }

  void webp_is_read_with_its_alpha() {
    Image image = random_image({33, 21, 3, u8}, 1);
    COMPARE_IMAGES(read(webp_of(image)), image);
    image.add_alpha();
    image.alpha<std::uint8_t>()[5] = 77;
    COMPARE_IMAGES(read(webp_of(image)), image);
  }

  void bmp_layouts_are_read() {
    const Image image = random_image({33, 5, 3, u8}, 1);
    COMPARE_IMAGES(read(bmp_of(image)), image);
    const std::string greys = bytes_of({0x101010, 0x202020});
    COMPARE_IMAGES(read(bmp_file(2, -2, 1, 0, greys, bytes_of({0x80, 0x40}))),
                   image_of({2, 2, 1, u8}, {32, 16, 16, 32}));
    const std::string masks = bytes_of({0xF800, 0x7E0, 0x1F});
    COMPARE_IMAGES(read(bmp_file(1, 1, 16, 3, masks, bytes_of({0xFC00}))),
                   image_of({1, 1, 3, u8}, {255, 130, 0}));
  }

  void bmp_runs_leave_skipped_pixels_missing() {
    const std::string greys = bytes_of({0x101010, 0x202020});
    const std::string runs = "\2\1"s + "\0\2\1\0"s + "\0\3\0\1\0\0"s + "\0\1"s;
    QCOMPARE(interleaved(read(bmp_file(6, 1, 8, 1, greys, runs))),
             bytes_of<std::uint8_t>({32, 255, 32, 255, 0, 0, 16, 255, 32, 255, 16, 255}));
    VERIFY_CONTAINS(files.refusal(files.put("a", bmp_file(6, 1, 8, 1, greys, "\x60\1\0\1"s))),
                    "leaves the image");
    VERIFY_CONTAINS(files.refusal(files.put("a", bmp_file(6, 1, 8, 1, greys, "\6\7\0\1"s))), "palette");
  }

  void fits_takes_every_bitpix() {
    const auto row = [&](int bitpix, const std::string& data, const std::vector<std::string>& cards = {}) {
      return read(fits_unit(bitpix, {2, 1}, cards, data));
    };
    const auto floats = [](double first, double second) { return image_of({2, 1, 1, f32}, {first, second}); };
    COMPARE_IMAGES(row(8, "\x01\xFF"), image_of({2, 1, 1, u8}, {1, 255}));
    COMPARE_IMAGES(row(16, big_endian<std::int16_t>({-32768, 32767}), {"BZERO=3.2768D4"}),
                   image_of({2, 1, 1, u16}, {0, 65535}));
    COMPARE_IMAGES(row(16, big_endian<std::int16_t>({-5, 7})), floats(-5, 7));
    COMPARE_IMAGES(row(16, big_endian<std::int16_t>({-5, 7}), {"BSCALE=0.25", "BZERO=1"}),
                   floats(-0.25, 2.75));
    COMPARE_IMAGES(row(32, big_endian({-70000, 9}), {"BLANK=9"}), floats(-70000, NAN));
    COMPARE_IMAGES(
        row(64, big_endian<std::int64_t>({INT64_MIN, INT64_MIN + 3}), {"BZERO=9223372036854775808"}),
        floats(0, 3));
    COMPARE_IMAGES(row(-32, big_endian({1e-40F, INFINITY})), floats(1e-40F, HUGE_VAL));
    COMPARE_IMAGES(row(-64, big_endian({0.5, -0.0})), floats(0.5, 0));
    QCOMPARE(files.warnings, "");
    COMPARE_IMAGES(row(-64, big_endian({0.1, 0.0})), floats(0.1F, 0));
    VERIFY_CONTAINS(files.warnings, "rounded");
  }

  void fits_blank_is_missing_even_when_it_is_zero() {
    QCOMPARE(interleaved(read(fits_unit(8, {2, 1}, {"BLANK=0"}, "\0\5"s))), "\0\0\5\xFF"s);
    const Image image = read(fits_of(image_of({2, 1, 1, u16}, {32768, 0}), {"BLANK=0"}));
    QCOMPARE(interleaved(image), bytes_of<std::uint16_t>({0, 0, 0, 65535}));
  }

  void fits_rows_are_bottom_up_unless_it_says_otherwise() {
    const Image stored = random_image({9, 6, 3, u16}, 1);
    COMPARE_IMAGES(read(fits_of(stored)), upside_down(stored));
    COMPARE_IMAGES(read(fits_of(stored, {"ROWORDER='BOTTOM-UP'"})), upside_down(stored));
    COMPARE_IMAGES(read(fits_of(stored, {"ROWORDER='TOP-DOWN'"})), stored);
  }

  void fits_cubes_are_frames() {
    const std::string data = "abcdefghijkl";
    QCOMPARE(info(fits_unit(8, {1, 1, 12}, {}, data)).axes, (Axes{12, 1}));
    QCOMPARE(info(fits_unit(8, {1, 1, 2, 6}, {}, data)).axes, (Axes{2, 6}));
    QCOMPARE(interleaved(read(fits_unit(8, {1, 1, 3, 4}, {}, data), 2)), "ghi");
  }

  void fits_images_are_found_in_extensions() {
    const std::string primary =
        fits_unit(8, {}, {"EXTEND=T", "EXPTIME=30.", "CCD-TEMP=-10", "IMAGETYP='Dark Frame'"}, "");
    const Image image =
        read(primary + fits_unit(8, {2, 1}, {}, "ab", true) + fits_unit(8, {2, 1}, {}, "cd", true));
    QCOMPARE(interleaved(image), "ab");
    QCOMPARE(image.metadata.frame_exposure_seconds, 30.0);
    QCOMPARE(image.metadata.temperature_celsius, -10.0);
    QCOMPARE(image.metadata.frame_type, "Dark Frame");
    VERIFY_CONTAINS(files.warnings, "first of its 2 images");
    VERIFY_CONTAINS(files.refusal(files.put("a", primary)), "holds no image");
  }

  void ser_holds_mono_bayer_and_colour_frames() {
    const Image rgb = random_image({7, 4, 3, u8}, 1);
    const std::string frames = std::string(84, 0) + interleaved(rgb);
    QCOMPARE(info(ser_header(100, 0, 7, 4, 8, 2) + frames).axes, (Axes{1, 2}));
    COMPARE_IMAGES(read(ser_header(100, 0, 7, 4, 8, 2) + frames, 1), rgb);
    QCOMPARE(read(ser_header(101, 0, 7, 4, 8, 2) + frames, 1).at(3, 2, 0), rgb.at(3, 2, 2));
    QVERIFY(!info(ser_header(0, 0, 2, 2, 8, 1) + "abcd").metadata.mosaic);
    QCOMPARE(info(ser_header(9, 0, 2, 2, 8, 1) + "abcd").metadata.mosaic, (Mosaic{2, {1, 0, 2, 1}}));
    VERIFY_CONTAINS(files.refusal(files.put("a", ser_header(16, 0, 2, 2, 8, 1) + "abcd")), "colour type 16");
  }

  void ser_byte_order_follows_the_pixels_and_then_the_flag() {
    Image picture({64, 48, 1, u16});
    const Image noise = random_image(picture.shape(), 1);
    std::ranges::transform(noise.samples<std::uint16_t>(), picture.samples<std::uint16_t>().begin(),
                           [](int value) { return 900 + value % 300; });
    for (const int flag : {0, 1}) {
      for (const int bits : {12, 16}) {
        COMPARE_IMAGES(read(ser_header(0, flag, 64, 48, bits, 1) + interleaved(picture)), picture);
        COMPARE_IMAGES(read(ser_header(0, flag, 64, 48, bits, 1) + interleaved_big_endian(picture)), picture);
      }
    }
    const Image high_bytes = image_of({64, 48, 1, u16}, std::vector<double>(3072, 0x0500));
    for (const Image* unclear : {&noise, &high_bytes}) {
      COMPARE_IMAGES(read(ser_header(0, 0, 64, 48, 16, 1) + interleaved(*unclear)), *unclear);
      COMPARE_IMAGES(read(ser_header(0, 1, 64, 48, 16, 1) + interleaved_big_endian(*unclear)), *unclear);
    }
  }

  void facts_start_with_the_shape_and_are_valid_text() {
    FileInfo file = info(fits_of(random_image({4, 2, 1, u16}, 1), {"BAYERPAT='RGGB'", "EXPTIME=6."}));
    file.metadata.camera = "caf\xE9 é\n";
    std::string listed;
    for (const Fact& fact : file_facts(file)) {
      std::ostringstream value;
      std::visit([&](const auto& held) { value << held; }, fact.value);
      listed += fact.key + "=" + value.str() + ";";
    }
    QCOMPARE(listed,
             "format=FITS;width=4;height=2;channels=1;depth=16-bit;frames=1;slices=1;times=1;mosaic=GBRG;"
             "row_order=bottom-up;camera=caf\\xE9 é\\x0A;exposure_seconds=6;");
  }
};

CAIRN_SUITE(FormatsTest, QCoreApplication)
#include "formats_test.moc"
