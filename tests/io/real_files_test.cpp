// Public sample files, held against each other. check_reading.py holds them against other readers.

#include "core/io/develop.hpp"
#include "core/io/inputs.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

class RealFilesTest : public QObject {
  Q_OBJECT
  Files files;
  Path data;

  std::vector<Path> images_in(const char* folder) const { return expand_inputs(std::array{data / folder}); }

 private slots:
  void initTestCase() { data = std::filesystem::absolute(real_data_or_skip()); }

  void only_the_documented_files_are_refused() {
    std::vector<std::string> refused;
    for (const char* folder : {"formats/bmp", "formats/fits", "formats/jpeg", "formats/ome-tiff",
                               "formats/png", "formats/raw", "formats/tiff", "microscopy"}) {
      for (const Path& path : images_in(folder)) {
        if (!files.refusal(path).empty()) refused.push_back(path.filename().string());
      }
    }
    QCOMPARE(refused, (std::vector<std::string>{"tb.fits", "testorig12.jpg", "tiled-cmyk-i8.tif"}));
  }

  void one_picture_in_several_encodings_reads_the_same() {
    const std::vector<std::pair<const char*, const char*>> twins{
        {"fits/m13.fits", "fits/m13_rice.fits"},
        {"fits/m13.fits", "fits/m13_plio.fits"},
        {"fits/m13.fits", "fits/m13_hcomp.fits"},
        {"bmp/pal4.bmp", "bmp/pal4rle.bmp"},
        {"bmp/pal8.bmp", "bmp/pal8rle.bmp"},
        {"bmp/pal8.bmp", "bmp/pal8os2.bmp"},
        {"bmp/rgb24.bmp", "bmp/rgb32bf.bmp"},
        {"tiff/seq-1c-24b-072a9dc9.tiff", "tiff/seq-1c-24b-hpredict-072a9dc9.tiff"},
        {"tiff/seq-1c-1b-71f6a21a.tiff", "tiff/seq-1c-1b-fax3-lsb-71f6a21a.tiff"},
    };
    for (const auto& twin : twins) {
      COMPARE_IMAGES_IN(files.read(data / "formats" / twin.second), files.read(data / "formats" / twin.first),
                        twin.second);
    }
  }

  void every_exif_orientation_shows_the_same_view() {
    const Image first = files.read(data / "formats/orientation/Landscape_1.jpg");
    for (const Path& path : images_in("formats/orientation")) {
      const Image image = files.read(path);
      QCOMPARE(image.shape(), first.shape());
      double distance = 0;
      double mirrored = 0;
      // Each file was compressed on its own, so they agree only roughly.
      for (std::int64_t y = 0; y < first.height(); ++y) {
        distance += std::abs(image.at(100, y) - first.at(100, y));
        mirrored += std::abs(image.at(first.width() - 101, y) - first.at(100, y));
      }
      QVERIFY2(distance * 10 < mirrored, path.string().c_str());
    }
  }

  void microscope_stacks_have_their_axes() {
    QCOMPARE(files.info(data / "formats/ome-tiff/4D-series.ome.tif").axes, (Axes{5, 7}));
    QCOMPARE(files.info(data / "microscopy/xyt_8bit__em_fly_eye.tif").axes, (Axes{1, 2}));
    const FileInfo spots = files.info(data / "microscopy/xyzc_16bit__spots.tif");
    QCOMPARE(spots.axes, (Axes{17, 1}));
    QCOMPARE(spots.shape.channels, 2);
    QCOMPARE(spots.metadata.pixel_size.value_or(PixelSize()).unit, "µm");
  }

  void a_real_raw_develops_as_libraw_does_and_is_refused_when_cut() {
    const Path path = data / "formats/raw/colorchart.dng";
    const Image rgb = develop(files.read(path), Debayer::automatic, files.info(path).metadata);
    // The channel means of `dcraw_emu -c 0 -w -W -4`, which cuts negative values off.
    const std::array expected{4772.0, 3080.1, 4931.3};
    for (int channel = 0; channel < 3; ++channel) {
      double sum = 0;
      for (const float value : rgb.plane<float>(channel)) sum += std::clamp(value, 0.0F, 65535.0F);
      QVERIFY(std::abs(sum / static_cast<double>(rgb.shape().pixels()) - expected[channel]) < 5);
    }
    const std::string whole = read_file(path);
    for (const std::size_t percent : {10, 50, 99}) {
      QVERIFY(!files.refusal(files.put("cut.dng", whole.substr(0, whole.size() * percent / 100))).empty());
    }
  }
};

CAIRN_SUITE(RealFilesTest, QCoreApplication)
#include "real_files_test.moc"
