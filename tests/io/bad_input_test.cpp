// Damaged, foreign and oversized files, and awkward names and folders.

#include <zlib.h>

#include <QScopeGuard>
#include <map>
#include <random>

#include "core/io/bytes.hpp"
#include "core/io/inputs.hpp"
#include "core/io/stored_frame.hpp"
#include "core/io/text.hpp"
#include "core/io/writer.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/files.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"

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

std::string png_chunk(const std::string& name, const std::string& data) {
  const std::string body = name + data;
  return big_endian(data.size()) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

std::vector<Image> video_frames(int seed) {
  std::vector<Image> frames(3);
  for (Image& frame : frames) frame = random_image({96, 60, 1, SampleType::u8}, seed++);
  return frames;
}

constexpr std::size_t kAfterPngHeader = 33;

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

  void a_video_that_shrinks_before_its_first_frame_is_read_is_an_error() {
    const std::string video = avi_of(video_frames(1));
    const Path path = files.put("shrinking.avi", video);
    const auto reader = open_image(path);
    fs::resize_file(path, video.size() / 2);
    VERIFY_CONTAINS(cause_of([&] { reader->read(2, {}, {}); }), "changed while");
  }

  void a_video_that_is_replaced_under_its_name_is_read_as_it_was() {
    const std::vector<Image> frames = video_frames(1);
    const Path path = files.put("replaced.avi", avi_of(frames));
    const auto reader = open_image(path);
    fs::rename(path, files / "moved.avi");
    files.put("replaced.avi", avi_of(video_frames(4)));
    QVERIFY(interleaved(reader->read(2, {}, {})) == interleaved(frames[2]));
  }

  void a_file_that_is_rewritten_at_the_same_size_is_an_error() {
    for (const auto& sample : samples) {
      const Path path = files.put(sample.first, sample.second);
      fs::last_write_time(path, fs::last_write_time(path) - std::chrono::seconds(5));
      const auto reader = open_image(path);
      const auto stored = io::StoredFrame::locate(*reader, 0);
      const io::SourceFile opened(path);
      files.put(sample.first, sample.second);
      VERIFY_CONTAINS(sample.first + cause_of([&] { reader->read(0, {}, {}); }), "changed while");
      if (!stored) continue;
      Image part(stored->shape());
      VERIFY_CONTAINS(cause_of([&] {
                        stored->read(opened, {0, 0, int(part.width()), int(part.height())}, part.bytes(),
                                     part.shape().pixels());
                      }),
                      "changed while");
    }
  }

  void png_texts_are_not_unpacked_and_a_damaged_chunk_is_named() {
    // If it unpacked them, libpng would give up after a thousand, before the note.
    std::string png = samples["a.png"];
    const std::string note = R"(<x:xmpmeta><rdf:RDF><d cairn:History="made"/></rdf:RDF></x:xmpmeta>)";
    std::string texts;
    for (int i = 0; i < 1100; ++i) texts += png_chunk("zTXt", "a\0\0x"s);
    png.insert(kAfterPngHeader, texts + png_chunk("iTXt", "XML:com.adobe.xmp\0\0\0\0\0"s + note));
    files.warnings.clear();
    QCOMPARE(files.read(files.put("a.png", png)).metadata.history, "made");
    QCOMPARE(files.warnings, "");
    png.insert(kAfterPngHeader, png_chunk("eXIf", exif_block(6)));
    ++png[kAfterPngHeader + 20];
    files.read(files.put("a.png", png));
    VERIFY_CONTAINS(files.warnings, "metadata is damaged");
  }

  void a_png_optimiser_may_compress_the_notes() {
    const std::string note = R"(<x:xmpmeta><rdf:RDF><d cairn:History="made"/></rdf:RDF></x:xmpmeta>)";
    std::string packed(200, '\0');
    uLongf size = packed.size();
    QCOMPARE(compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                      reinterpret_cast<const Bytef*>(note.data()), note.size()),
             Z_OK);
    const auto history = [&](std::size_t kept) {
      std::string png = samples["a.png"];
      png.insert(kAfterPngHeader,
                 png_chunk("iTXt", "XML:com.adobe.xmp\0\1\0en\0\0"s + packed.substr(0, kept)));
      files.warnings.clear();
      return files.read(files.put("a.png", png)).metadata.history;
    };
    QCOMPARE(history(size), "made");
    QCOMPARE(files.warnings, "");
    QCOMPARE(history(size / 2), "");
    VERIFY_CONTAINS(files.warnings, "metadata is damaged");
  }

  /// These take other paths than small files do, so that they can be cancelled.
  void a_long_tiff_strip_and_a_large_webp_decode_in_steps() {
    const Shape shape{2100, 2000, 1, u16};
    Image deep(shape);
    const auto values = deep.samples<std::uint16_t>();
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = i / 7;
    for (const int codec : {COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE}) {
      const std::string bytes(reinterpret_cast<const char*>(deep.bytes()), shape.bytes());
      TiffMaker(files / "strip.tif", "wb").row(bytes, 2100, 16, SAMPLEFORMAT_UINT, [=](TIFF* tiff) {
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 2000);
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, codec);
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
      });
      QVERIFY(std::ranges::equal(files.read("strip.tif").samples<std::uint16_t>(), values));
    }
    std::string damaged = read_file(files / "strip.tif");
    damaged.replace(damaged.size() / 2, 9, "123456789");
    VERIFY_CONTAINS(files.refusal(files.put("strip.tif", damaged)), "damaged");

    Image picture({1100, 1000, 3, u8});
    for (std::int64_t i = 0; i < picture.shape().samples(); ++i) picture.bytes()[i] = std::byte(i / 9000 % 3);
    COMPARE_IMAGES(files.read(files.put("large.webp", webp_of(picture))), picture);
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
    // The pages after the first have no tags, so only counting them can give this answer.
    std::string pages = samples["a.tif"];
    pages.append(pages.size() % 2, '\0');
    const auto directory = io::number_at<std::uint32_t>(pages, 4);
    pages.replace(directory + 2 + 12 * io::number_at<std::uint16_t>(pages, directory), 4,
                  bytes_of({int(pages.size())}));
    for (int page = 0; page < 100'001; ++page) pages += "\0\0"s + bytes_of({int(pages.size()) + 6});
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
        {pages, "more frames than the limit"},
        {bmp_file(1, 1, 32, 3, bytes_of({0, 0, 0}), "data"), "masks are empty"},
        {ser_header(0, 0, 1, 1, 8, 100'001), "100,000"},
        {ser_header(0, 0, -4, 1, 8, 1), "no pixels"},
    };
    for (const auto& refused : cases) {
      VERIFY_CONTAINS(cause_of([&] { open_image(files.put("big", refused.first)); }), refused.second);
    }
  }

  void foreign_formats_are_refused_by_name_with_a_way_out() {
    const std::vector<std::array<std::string, 3>> cases{
        {"\xFF\x0A", "JPEG XL", "djxl"},
        {"ZISRAWFILE", "Zeiss CZI", "OME-TIFF"},
        {"\0\0\1\xBA"s, "MPEG video", "ffmpeg"},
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
    SKIP_ON_WINDOWS("no folder holds a pipe on Windows; the rest passed");
    QVERIFY(make_pipe(files / "pipe.tif"));
    QCOMPARE(files.refusal("pipe.tif"), "this is a pipe or a device");
  }

  void any_name_is_just_a_name() {
    const Files folder;
    const Path before = fs::current_path();
    const auto restore = qScopeGuard([&] {
      fs::current_path(before);
      fs::remove_all(folder.path());  // Qt cannot remove names that are not UTF-8.
    });
    fs::create_directory(folder / (std::string("Zoë 星 🌌 caf") + kOddLetter));
    fs::current_path(folder / (std::string("Zoë 星 🌌 caf") + kOddLetter));
    write_file("keep.fits", "precious");
    const Image image = random_image({48, 36, 3, SampleType::u8}, 1);
    for (const std::string& stem : std::vector<std::string>{"M31 [Ha]", "!keep", "~a", "-", " a(1)+2 ",
                                                            std::string("星 🌌 caf") + kOddLetter, "100%s"}) {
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
    SKIP_ON_WINDOWS("Wine does not count a process's handles");
    const std::ptrdiff_t before = count_entries("/proc/self/fd");
    for (const auto& [name, bytes] : samples) {
      QVERIFY(files.read(files.put(name, bytes)).width() > 0);
      for (const std::size_t percent : {1, 10, 90})
        QVERIFY(!files.refusal(files.put(name, bytes.substr(0, bytes.size() * percent / 100))).empty());
      QCOMPARE(count_entries("/proc/self/fd"), before);
    }
  }

  void control_characters_are_spelt_out_and_other_text_is_kept() {
    QCOMPARE(io::printable("a\x1B[2J\n\x7F \xC2\x9B \x9B"), R"(a\x1b[2J\x0a\x7f \xc2\x9b \x9b)");
    QCOMPARE(io::printable("Zoë\\星 🌌 caf\xE9"), "Zoë\\星 🌌 caf\xE9");
    QCOMPARE(io::escape("\xC2\x9Bµ", io::Alphabet::utf8), R"(\xC2\x9Bµ)");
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
