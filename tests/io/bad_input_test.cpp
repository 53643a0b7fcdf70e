// Damaged, foreign and oversized files, and awkward names and folders.

#include <sys/resource.h>
#include <sys/stat.h>
#include <zlib.h>

#include <QScopeGuard>
#include <map>
#include <random>

#include "core/io/inputs.hpp"
#include "core/io/writer.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

std::string big_endian(std::uint32_t value) {
  return bytes_of({__builtin_bswap32(value)});
}

/// A small PNG whose header claims another size.
std::string png_claiming(std::uint32_t width, std::uint32_t height) {
  std::string png = png_of(smooth_image({8, 8, 1, SampleType::u8}));
  png.replace(16, 8, big_endian(width) + big_endian(height));
  return png.replace(29, 4, big_endian(crc32(0, reinterpret_cast<const Bytef*>(&png[12]), 17)));
}

}  // namespace

class BadInputTest : public QObject {
  Q_OBJECT
  Files files;
  /// A good file of each format, by name.
  std::map<std::string, std::string> samples;

 private slots:
  void initTestCase() {
    const Image rgb = random_image({96, 60, 3, SampleType::u8}, 1);
    const Image deep = random_image({96, 60, 1, SampleType::u16}, 2);
    samples = {{"a.png", png_of(rgb)},
               {"interlaced.png", png_of(deep, true)},
               {"a.jpg", jpeg_of(rgb, {.exif = exif_block(6)})},
               {"progressive.jpg", jpeg_of(rgb, {.progressive = true})},
               {"arithmetic.jpg", jpeg_of(rgb, {.arithmetic = true})},
               {"a.webp", webp_of(rgb)},
               {"a.bmp", bmp_of(rgb)},
               {"a.fits", fits_of(deep)},
               {"a.ser", ser_header(0, 0, 96, 30, 16, 2) + interleaved(deep)}};
    TiffMaker(files / "a.tif").page(deep);
    TiffMaker(files / "lzw.tif").page(rgb, tiff_tag(TIFFTAG_COMPRESSION, COMPRESSION_LZW));
    write_dng(files / "a.dng", deep);
    save_image(files / "cairn.tif", rgb);
    for (const char* name : {"a.tif", "lzw.tif", "a.dng", "cairn.tif"})
      samples[name] = read_file(files / name);
  }

  void every_format_refuses_a_cut_file() {
    for (const auto& [name, bytes] : samples) {
      QCOMPARE(files.refusal(files.put(name, bytes)), "");
      QCOMPARE(files.refusal(files.put(name, "")), "the file is empty");
      for (const std::size_t percent : {10, 50, 99}) {
        const std::string cause =
            files.refusal(files.put(name, bytes.substr(0, bytes.size() * percent / 100)));
        VERIFY_CONTAINS(name + cause, name == "a.dng" ? "the file" : "ends early");
      }
    }
    QCOMPARE(files.refusal(files.put("a.bmp", samples["a.bmp"].substr(0, 7200))),
             "the file ends early, at 41 %");
  }

  void random_bytes_are_refused_under_every_name() {
    const std::string noise = interleaved(random_image({5000, 1, 1, SampleType::u8}, 3));
    for (const auto& [name, bytes] : samples) {
      QVERIFY2(!files.refusal(files.put(name, noise)).empty(), name.c_str());
      QVERIFY2(!files.refusal(files.put(name, bytes.substr(0, 16) + noise)).empty(), name.c_str());
    }
  }

  /// Files::refusal() lets any exception but a FileError through, and checks shapes against the header.
  void a_changed_byte_gives_an_image_or_a_file_error() {
    std::mt19937 random(4);
    int refused = 0;
    for (const auto& [name, bytes] : samples) {
      for (int round = 0; round < 150; ++round) {
        std::string changed = bytes;
        const std::size_t near = random() % 400;
        changed[round % 2 == 0 ? near : bytes.size() - 1 - near] = static_cast<char>(random());
        refused += files.refusal(files.put(name, changed)).empty() ? 0 : 1;
      }
    }
    QVERIFY(refused > 300);
  }

  void a_file_that_shrinks_after_opening_is_an_error() {
    for (const auto& sample : samples) {
      const Path path = files.put(sample.first, sample.second);
      const auto reader = open_image(path);
      fs::resize_file(path, 100);
      VERIFY_CONTAINS(sample.first + cause_of([&] { reader->read(0, {}, {}); }), "changed while");
    }
  }

  void reading_can_be_cancelled() {
    std::stop_source stop;
    stop.request_stop();
    for (const auto& sample : samples) {
      const auto reader = open_image(files.put(sample.first, sample.second));
      QVERIFY_THROWS_EXCEPTION(Cancelled, reader->read(0, {}, stop.get_token()));
      QCOMPARE(reader->read(0, {}, {}).shape(), reader->info().shape);
    }
  }

  void limits_are_checked_from_the_header() {
    std::string jpeg = samples["a.jpg"];
    jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, big_endian(60'000U << 16 | 60'000U));
    std::string tiff = samples["lzw.tif"];
    const std::string width = bytes_of<std::uint16_t>({TIFFTAG_IMAGEWIDTH, TIFF_SHORT, 1, 0, 96, 0});
    tiff.replace(tiff.rfind(width), width.size(),
                 bytes_of({TIFFTAG_IMAGEWIDTH | TIFF_LONG << 16, 1, 1'000'000}));
    TiffMaker(files / "channels.tif")
        .row("a", 1, 8, SAMPLEFORMAT_UINT, tiff_description("ImageJ=1\nchannels=65\n"));
    const std::vector<std::pair<std::string, std::string>> cases{
        {png_claiming(1'000'001, 1), "1,000,000 pixels a side"},
        {png_claiming(70'000, 70'000), "4 gigapixels"},
        {png_claiming(50'000, 50'000), "promises more data"},
        {jpeg, "promises more data"},
        {tiff, "promises more data"},
        {read_file(files / "channels.tif"), "65 channels"},
        {bmp_file(50'000, 50'000, 24, 0, "", "data"), "ends early"},
        {bmp_file(50'000, 50'000, 8, 1, "four", "\0\1"s), "promises more data"},
        {bmp_file(1, INT32_MIN, 24, 0, "", "data"), "1,000,000 pixels a side"},
        {fits_unit(16, {50'000, 50'000}, {}, "data"), "ends early"},
        {fits_unit(8, {1, 1, 100'001}, {}, "data"), "100,000"},
        {ser_header(0, 0, 1, 1, 8, 100'001), "100,000"},
        {ser_header(0, 0, -4, 1, 8, 1), "no pixels"},
    };
    for (const auto& refused : cases) {
      VERIFY_CONTAINS(cause_of([&] { open_image(files.put("big", refused.first)); }), refused.second);
    }
  }

  void foreign_formats_are_refused_by_name_with_a_way_out() {
    const std::vector<std::array<std::string, 3>> cases{
        {"\0\0\0\x18"s + "ftypheic\0\0\0\0mif1heic"s, "HEIC", "heif-convert"},
        {"\0\0\0\x18"s + "ftypmif1\0\0\0\0mif1avif"s, "AVIF", "avifdec"},
        {"XISF0100", "XISF", "FITS"},
        {"\0\0\0\x10"s + "ftypisom\0\0\0\0"s, "MP4 video", "ffmpeg"},
        {"RIFF1234AVI LIST", "AVI video", "ffmpeg"},
        {"\x1A\x45\xDF\xA3", "Matroska", "ffmpeg"},
    };
    for (const auto& [bytes, name, way_out] : cases) {
      std::string message;
      try {
        open_image(files.put("photo.jpg", bytes));
      } catch (const FileError& error) {
        message = error.message();
      }
      VERIFY_CONTAINS(message, "photo.jpg: Cairn does not read " + name);
      VERIFY_CONTAINS(message, way_out);
    }
  }

  void what_is_no_file_is_named_as_such() {
    files.put("absent.fits.gz", samples["a.fits"]);
    QCOMPARE(files.refusal("absent.fits"), "the file does not exist");
    fs::create_directory(files / "folder.tif");
    QCOMPARE(files.refusal("folder.tif"), "this is a folder");
    QCOMPARE(mkfifo((files / "pipe.tif").c_str(), 0600), 0);
    QCOMPARE(files.refusal("pipe.tif"), "this is a pipe or a device");
  }

  void any_name_is_just_a_name() {
    const Files folder;
    const Path before = fs::current_path();
    const auto restore = qScopeGuard([&] {
      fs::current_path(before);
      fs::remove_all(folder.path());  // Qt cannot remove names that are not UTF-8.
    });
    fs::create_directory(folder / "Zoë 星 🌌 caf\xE9");
    fs::current_path(folder / "Zoë 星 🌌 caf\xE9");
    write_file("keep.fits", "precious");
    const Image image = random_image({48, 36, 3, SampleType::u8}, 1);
    for (const std::string stem : {"M31 [Ha]", "!keep", "~a", "-", " a(1)+2 ", "星 🌌 caf\xE9", "100%s"}) {
      for (const char* extension : {".fits", ".tif", ".png", ".bmp"}) {
        save_image(stem + extension, image);
        COMPARE_IMAGES_IN(open_image(stem + extension)->read(0, {}, {}), image, stem + extension);
      }
      write_file(stem + ".dng", samples["a.dng"]);
      QCOMPARE(open_image(stem + ".dng")->read(0, {}, {}).width(), 96);
    }
    QCOMPARE(read_file("keep.fits"), "precious");
  }

  void neither_good_nor_bad_files_leak_descriptors() {
    rlimit before{};
    QCOMPARE(getrlimit(RLIMIT_NOFILE, &before), 0);
    const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_NOFILE, &before); });
    const rlimit few{256, before.rlim_max};
    QCOMPARE(setrlimit(RLIMIT_NOFILE, &few), 0);
    for (const auto& [name, bytes] : samples) {
      files.put(name, bytes);
      files.put("cut-" + name, bytes.substr(0, bytes.size() / 10));
      for (int round = 0; round < 300; ++round) {
        QVERIFY(files.read(name).width() > 0);
        QVERIFY(!files.refusal("cut-" + name).empty());
      }
    }
  }

  void a_folder_gives_its_images_in_natural_order() {
    const Files folder;
    VERIFY_CONTAINS(cause_of([&] { expand_inputs(std::array{folder.path()}); }), "holds no images");
    for (const int number : {7, 12, 1, 10, 3, 9, 2, 11, 5, 8, 4, 6})
      folder.put(std::to_string(number) + ".tif", "");
    for (const char* name : {"._1.tif", ".hidden.png", "notes.txt", "tif", "B.HEIC", "a.CR2"})
      folder.put(name, "");
    fs::create_directory(folder / "inner.tif");
    std::vector<Path> expected{"z.txt"};
    for (int number = 1; number <= 12; ++number)
      expected.push_back(folder / (std::to_string(number) + ".tif"));
    expected.insert(expected.end(), {folder / "a.CR2", folder / "B.HEIC", "a.png"});
    QCOMPARE(expand_inputs(std::vector<Path>{"z.txt", folder.path(), "a.png"}), expected);
  }

  void natural_order_is_total() {
    const std::array names{
        "",  "-1", "01", "1",   "1a", "2", "10", "99999999999999999999", "100000000000000000000",
        "A", "a",  "a2", "A10", "b",  "é"};
    for (std::size_t i = 0; i < names.size(); ++i) {
      for (std::size_t j = 0; j < names.size(); ++j) QCOMPARE(natural_less(names[i], names[j]), i < j);
    }
  }
};

CAIRN_SUITE(BadInputTest, QCoreApplication)
#include "bad_input_test.moc"
