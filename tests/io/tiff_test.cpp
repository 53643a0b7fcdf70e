#include <cmath>

#include "tests/io/fixtures.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;
using namespace std::string_literals;

namespace {

/// Pages whose every sample is the page's number.
void write_numbered_pages(const Path& path, int count, const std::string& description) {
  TiffMaker maker(path);
  for (int page = 0; page < count; ++page) {
    maker.page(constant_image({20, 10, 1, u16}, page), [&](TIFF* tiff) {
      if (page > 0 || description.empty()) return;
      tiff_description(description)(tiff);
      TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 4.0);
      TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 2.0);
    });
  }
}

std::string ome(const std::string& attributes, const std::string& children) {
  return "<?xml version='1.0'?><OME UUID='urn:uuid:1'><Image><Pixels SizeX='20' SizeY='10' " + attributes +
         ">" + children + "</Pixels></Image></OME>";
}

}  // namespace

class TiffTest : public QObject {
  Q_OBJECT
  Files files;
  const Path path = files / "a.tif";

 private slots:
  void init() { files.warnings.clear(); }

  void every_layout_gives_the_same_pixels() {
    for (const SampleType type : kAllTypes) {
      for (const int samples : {1, 2, 3, 4}) {
        Image image = random_image({45, 37, samples < 3 ? 1 : 3, type}, samples);
        if (samples % 2 == 0) {
          image.add_alpha();
          std::fill_n(image.alpha_bytes(), byte_count(50, type), std::byte{0});
        }
        for (const char* mode : {"wl", "wb", "w8"}) {
          for (int layout = 0; layout < 8; ++layout) {
            TiffMaker(path, mode).page(image, [&](TIFF* tiff) {
              if ((layout & 1) != 0) TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
              if ((layout & 2) != 0) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 32);
              if ((layout & 4) != 0) TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
            });
            COMPARE_IMAGES_IN(files.read(path), image, mode + " layout "s + std::to_string(layout));
          }
        }
      }
    }
    QCOMPARE(files.warnings, "");
  }

  void every_lossless_codec_is_read() {
    const Image image = random_image({45, 37, 3, u16}, 1);
    for (const int codec :
         {COMPRESSION_PACKBITS, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_LZMA, COMPRESSION_ZSTD}) {
      TiffMaker(path).page(image, [&](TIFF* tiff) {
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, codec);
        if (codec != COMPRESSION_PACKBITS) TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
      });
      COMPARE_IMAGES_IN(files.read(path), image, std::to_string(codec));
    }
  }

  void ycbcr_becomes_rgb() {
    const Image image = smooth_image({48, 32, 3, u8});
    TiffMaker(path).page(image, [](TIFF* tiff) {
      TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_JPEG);
      TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR);
      TIFFSetField(tiff, TIFFTAG_JPEGQUALITY, 100);
      TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    });
    QVERIFY(largest_difference(files.read(path), image) <= 6);

    TiffMaker(path).page(image_of({1, 2, 3, u8}, {76, 200, 85, 128, 255, 128}), [](TIFF* tiff) {
      TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR);
      TIFFSetField(tiff, TIFFTAG_YCBCRSUBSAMPLING, 1, 1);
    });
    QVERIFY(largest_difference(files.read(path), image_of({1, 2, 3, u8}, {255, 200, 0, 200, 0, 200})) <= 1);
  }

  void samples_of_any_size_keep_their_numbers() {
    struct Case {
      std::string bytes;
      int bits;
      int format;
      SampleType type;
      std::vector<double> values;
    };
    const std::vector<Case> cases{
        {"\xA0", 1, SAMPLEFORMAT_UINT, u8, {255, 0, 255}},
        {"\x0F\x50", 4, SAMPLEFORMAT_UINT, u8, {0, 255, 85}},
        {"\xFF\xF0\x01\x80\x00"s, 12, SAMPLEFORMAT_UINT, u16, {4095, 1, 2048}},
        {bytes_of<std::uint16_t>({3, 200, 255}), 16, SAMPLEFORMAT_UINT, u16, {3, 200, 255}},
        {"\x01\x00\x02"s, 24, SAMPLEFORMAT_UINT, f32, {65538}},
        {"\x80\xFF\x7F", 8, SAMPLEFORMAT_INT, f32, {-128, -1, 127}},
        {bytes_of<std::int16_t>({-32768, 5}), 16, SAMPLEFORMAT_INT, f32, {-32768, 5}},
        {bytes_of<std::int64_t>({-7, 1LL << 40}), 64, SAMPLEFORMAT_INT, f32, {-7, 0x1p40}},
        {bytes_of<std::uint16_t>({0x3C00, 0xC100, 1, 0x7C00}),
         16,
         SAMPLEFORMAT_IEEEFP,
         f32,
         {1, -2.5, 0x1p-24, HUGE_VAL}},
        {"\x00\x80\x3F"s, 24, SAMPLEFORMAT_IEEEFP, f32, {1.5}},
        {bytes_of({0.25, -3.0}), 64, SAMPLEFORMAT_IEEEFP, f32, {0.25, -3}},
    };
    for (const Case& row : cases) {
      const auto width = static_cast<int>(row.values.size());
      TiffMaker(path).row(row.bytes, width, row.bits, row.format);
      COMPARE_IMAGES_IN(files.read(path), image_of({width, 1, 1, row.type}, row.values),
                        std::to_string(row.bits));
    }
    QCOMPARE(files.warnings, "");
  }

  void rounding_to_float_is_announced() {
    TiffMaker(path).row(bytes_of({(1 << 24) + 1}), 1, 32, SAMPLEFORMAT_UINT);
    QCOMPARE(files.read(path).at(0, 0), 0x1p24);
    VERIFY_CONTAINS(files.warnings, "a.tif: some values were rounded");
  }

  void min_is_white_palette_and_inks_are_shown_as_meant() {
    TiffMaker(path).row("\x00\x0F\xFF"s, 2, 12, SAMPLEFORMAT_UINT,
                        tiff_tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE));
    COMPARE_IMAGES(files.read(path), image_of({2, 1, 1, u16}, {4095, 0}));

    TiffMaker(path).row("\x80", 2, 1, SAMPLEFORMAT_UINT, [](TIFF* tiff) {
      const std::array<std::uint16_t, 6> levels{0, 65535, 257, 514, 2570, 0};
      TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
      TIFFSetField(tiff, TIFFTAG_COLORMAP, &levels[0], &levels[2], &levels[4]);
    });
    COMPARE_IMAGES(files.read(path), image_of({2, 1, 3, u8}, {255, 0, 2, 1, 0, 10}));

    TiffMaker(path).page(image_of({1, 1, 4, u8}, {255, 0, 155, 51}),
                         tiff_tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED));
    COMPARE_IMAGES(files.read(path), image_of({1, 1, 3, u8}, {0, 204, 80}));
    VERIFY_CONTAINS(files.warnings, "CMYK");
  }

  void premultiplied_and_undeclared_alpha_are_understood() {
    const Image stored = image_of({1, 1, 4, u8}, {10, 20, 51, 51});
    TiffMaker(path).page(stored, [](TIFF* tiff) {
      const std::uint16_t kind = EXTRASAMPLE_ASSOCALPHA;
      TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &kind);
    });
    QCOMPARE(interleaved(files.read(path)), bytes_of<std::uint8_t>({50, 100, 255, 51}));
    TiffMaker(path).page(stored);
    QCOMPARE(files.info(path).shape.channels, 3);
    QCOMPARE(interleaved(files.read(path)), interleaved(stored));
  }

  void all_eight_orientations_come_upright() {
    const std::vector<std::vector<double>> shown{{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                                                 {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                                                 {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
    for (int orientation = 1; orientation <= 8; ++orientation) {
      TiffMaker(path).page(image_of({3, 2, 1, u16}, shown[0]), tiff_tag(TIFFTAG_ORIENTATION, orientation));
      const int width = orientation < 5 ? 3 : 2;
      COMPARE_IMAGES_IN(files.read(path), image_of({width, 6 / width, 1, u16}, shown[orientation - 1]),
                        std::to_string(orientation));
    }
  }

  void thumbnails_are_not_frames() {
    const Image thumbnail = constant_image({4, 3, 3, u8}, 9);
    const Image first = random_image({20, 10, 1, u16}, 1);
    const Image second = random_image({21, 10, 3, u8}, 2);
    const auto reduced = tiff_tag(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    TiffMaker(path).page(thumbnail, reduced).page(first).page(thumbnail, reduced).page(second);
    QCOMPARE(files.info(path).axes, (Axes{2, 1}));
    COMPARE_IMAGES(files.read(path, 0), first);
    COMPARE_IMAGES(files.read(path, 1), second);
  }

  void a_cut_never_passes_for_fewer_pages() {
    write_numbered_pages(path, 10, "");
    const std::string whole = read_file(path);
    for (std::size_t size = 8; size < whole.size(); size += 7) {
      files.put("a.tif", whole.substr(0, size));
      VERIFY_CONTAINS(cause_of([&] { open_image(path); }), "ends early");
    }
  }

  void a_bad_strip_is_not_hidden() {
    for (const int codec : {COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_JPEG}) {
      TiffMaker(path).page(random_image({64, 64, 3, u8}, 1), tiff_tag(TIFFTAG_COMPRESSION, codec));
      std::string bytes = read_file(path);
      for (std::size_t at = bytes.size() / 3; at < bytes.size() / 3 + 60; at += 2)
        bytes.replace(at, 2, "\xFF\xD9");
      VERIFY_CONTAINS(files.refusal(files.put("a.tif", bytes)), "damaged");
    }
  }

  void imagej_hyperstacks_keep_their_axes() {
    write_numbered_pages(path, 18,
                         "ImageJ=1.54f\nimages=18\nchannels=3\nslices=2\nframes=3\nunit=\\u00B5m\nspacing=0."
                         "4\nfinterval=2\ntunit=min\n");
    const FileInfo info = files.info(path);
    QCOMPARE(info.format, "ImageJ TIFF");
    QCOMPARE(info.axes, (Axes{2, 3}));
    QVERIFY(info.metadata.separate_channels);
    QCOMPARE(info.metadata.pixel_size, (PixelSize{0.25, 0.5, 0.4, "µm"}));
    QCOMPARE(info.metadata.frame_interval_seconds, 120.0);
    for (int frame = 0; frame < 6; ++frame) QCOMPARE(files.read(path, frame).at(0, 0, 2), frame * 3 + 2);
  }

  void imagej_one_page_layout_holds_every_frame() {
    const Image column = random_image({20, 12, 1, u16}, 1);
    TiffMaker(path).page(column, tiff_description("ImageJ=1.54f\nimages=3\nframes=3\n"));
    // Shortening the page to a third leaves the other planes after its pixels.
    std::string bytes = read_file(path);
    const std::string height = bytes_of<std::uint16_t>({TIFFTAG_IMAGELENGTH, TIFF_SHORT, 1, 0});
    bytes[bytes.rfind(height) + height.size()] = 4;
    files.put("a.tif", bytes);
    QCOMPARE(files.info(path).axes, (Axes{1, 3}));
    COMPARE_IMAGES(files.read(path, 2),
                   rearranged(column, 20, 4, [](auto x, auto y) { return std::pair(x, y + 8); }));

    write_numbered_pages(path, 1, "ImageJ=1.54f\nimages=30\n");
    VERIFY_CONTAINS(files.refusal(path), "ends early");
  }

  void imagej_values_are_measurements() {
    TiffMaker(path).row("\x07", 1, 8, SAMPLEFORMAT_UINT, [](TIFF* tiff) {
      tiff_description("ImageJ=1.54f\n")(tiff);
      TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE);
    });
    QCOMPARE(files.read(path).at(0, 0), 7);
    write_numbered_pages(path, 2, "ImageJ=1.54f\nimages=2\ncf=0\nc0=-32768.0\nc1=1.0\n");
    QCOMPARE(files.read(path, 1).at(0, 0), -32767);
  }

  void descriptions_that_disagree_with_the_pages_are_refused() {
    write_numbered_pages(path, 4, "ImageJ=1.54f\nimages=6\nslices=6\n");
    VERIFY_CONTAINS(files.refusal(path), "after page 4 of 6");
    write_numbered_pages(path, 4, "ImageJ=1.54f\nimages=4\nchannels=3\n");
    VERIFY_CONTAINS(files.refusal(path), "do not add up");
    write_numbered_pages(path, 4, ome("SizeZ='5'", "<TiffData/>"));
    VERIFY_CONTAINS(files.refusal(path), "after page 4 of 5");
    write_numbered_pages(
        path, 1,
        ome("SizeZ='2'", "<TiffData IFD='0'/><TiffData FirstZ='1'><UUID>urn:uuid:2</UUID></TiffData>"));
    VERIFY_CONTAINS(files.refusal(path), "a file that it does not name");
  }

  void ome_planes_are_found_in_any_order() {
    write_numbered_pages(path, 12,
                         ome("DimensionOrder='XYTZC' SizeT='3' SizeZ='2' SizeC='2' PhysicalSizeX='250' "
                             "PhysicalSizeXUnit='nm' PhysicalSizeZ='2'",
                             "<TiffData/>"));
    QCOMPARE(files.info(path).axes, (Axes{2, 3}));
    QCOMPARE(files.info(path).metadata.pixel_size, (PixelSize{0.25, 0, 2, "µm"}));
    for (int t = 0; t < 3; ++t) {
      for (int z = 0; z < 2; ++z) QCOMPARE(files.read(path, t * 2 + z).at(0, 0, 1), t + 3 * z + 6);
    }
    write_numbered_pages(path, 2, ome("SizeZ='2'", "<TiffData IFD='1'/><TiffData IFD='0' FirstZ='1'/>"));
    QCOMPARE(files.read(path, 0).at(0, 0), 1);
    QCOMPARE(files.read(path, 1).at(0, 0), 0);
  }
};

CAIRN_SUITE(TiffTest, QCoreApplication)
#include "tiff_test.moc"
