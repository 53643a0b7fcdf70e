// Tile-compressed FITS, whole and damaged.

#include <fitsio.h>

#include <cmath>
#include <random>
#include <thread>

#include "core/io/formats/fits_codecs.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;
using namespace std::string_literals;

namespace {

/// Two headers come before the table of tiles, whose first entry is the first tile's length.
constexpr std::size_t kTileTable = 2 * 2880;

/// Flat, smooth and noisy thirds, which the codecs store in different ways.
Image mixed_image(const Shape& shape) {
  Image image = random_image(shape, 1);
  // On noise over the whole range, cfitsio's Hcompress encoder overruns its own buffer.
  if (shape.type == u16) {
    for (std::uint16_t& value : image.samples<std::uint16_t>()) value /= 16;
  }
  const Image smooth = smooth_image(shape);
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width * 2 / 3; ++x)
      set_sample(image, x, y, 0, x < shape.width / 3 ? 9 : smooth.at(x, y));
  }
  return image;
}

}  // namespace

class FitsTilesTest : public QObject {
  Q_OBJECT
  Files files;

  std::string packed(const Image& image, int codec, const std::vector<long>& tile = {}) const {
    write_compressed_fits(files / "made.fz", image, codec, tile);
    return read_file(files / "made.fz");
  }

 private slots:
  void compressed_fits_is_read_on_many_threads_and_refused_when_cut() {
    const Image stored = random_image({120, 90, 1, u16}, 1);
    const Path path = files / "a.fits.fz";
    for (const int codec : {RICE_1, GZIP_1}) {
      write_compressed_fits(path, stored, codec);
      std::array<Image, 6> results;
      {
        std::vector<std::jthread> threads;
        threads.reserve(results.size());
        for (Image& result : results)
          threads.emplace_back([&] { result = open_image(path)->read(0, {}, {}); });
      }
      for (const Image& result : results) COMPARE_IMAGES(result, upside_down(stored));
    }
    const FitsHeader header = files.info(path).metadata.fits.value_or(FitsHeader());
    QVERIFY(std::ranges::count(header.cards, "OBJECT  = 'M 27    '") == 1);
    QVERIFY(std::ranges::none_of(header.cards,
                                 [](const auto& card) { return card[0] == 'Z' || card[0] == 'T'; }));
    const std::string whole = read_file(path);
    for (const std::size_t size : {std::size_t{4000}, whole.size() / 2}) {
      VERIFY_CONTAINS(files.refusal(files.put("cut.fz", whole.substr(0, size))), "ends early");
    }
  }

  void compression_cards_that_would_crash_cfitsio_are_refused() {
    write_compressed_fits(files / "a.fz", random_image({20, 10, 1, u16}, 1), RICE_1);
    const std::string whole = read_file(files / "a.fz");
    for (const std::string key : {"ZTILE1", "ZTILE2", "ZNAXIS1", "ZVAL1", "ZVAL2"}) {
      const std::string broken = std::string(whole).replace(whole.find(key) + 26, 4, "   0");
      VERIFY_CONTAINS(files.refusal(files.put("a.fz", broken)), key);
    }
  }

  void every_codec_and_tiling_reads_back_without_a_warning() {
    files.warnings.clear();
    for (const int codec : {RICE_1, GZIP_1, GZIP_2, HCOMPRESS_1, PLIO_1}) {
      for (const SampleType type : {u8, u16}) {
        if (codec == PLIO_1 && type == u16) continue;  // cfitsio does not write those.
        const Image stored = mixed_image({131, 45, 3, type});
        for (const std::vector<long>& tile : {std::vector<long>{}, {131, 45, 1}, {18, 13, 1}, {50, 20, 2}}) {
          if (codec == HCOMPRESS_1 && !tile.empty() && tile[2] > 1) continue;
          COMPARE_IMAGES_IN(files.read(files.put("a.fz", packed(stored, codec, tile))), upside_down(stored),
                            std::to_string(codec));
        }
      }
    }
    QCOMPARE(files.warnings, "");
  }

  void quantised_floats_and_the_flat_tiles_among_them_read_back() {
    Image stored = random_image({90, 40, 1, f32}, 1);
    std::fill_n(stored.samples<float>().begin(), 90 * 20, 0.125F);
    for (const int codec : {RICE_1, GZIP_1, HCOMPRESS_1}) {
      const Image image = files.read(files.put("a.fz", packed(stored, codec)));
      QVERIFY(largest_difference(image, upside_down(stored)) < 0.15);
      QCOMPARE(image.at(5, 39), 0.125);
    }
  }

  void a_tile_that_ends_early_is_refused_before_it_is_decoded() {
    for (const int codec : {RICE_1, GZIP_1, HCOMPRESS_1, PLIO_1}) {
      std::string bytes = packed(mixed_image({40, 16, 1, u8}), codec);
      bytes.replace(kTileTable, 4, "\0\0\0\x09"s);
      QCOMPARE(files.refusal(files.put("a.fz", bytes)), "the file is damaged (tile 1 cannot be unpacked)");
      bytes.replace(kTileTable, 4, "\x7F\xFF\xFF\xFF");
      VERIFY_CONTAINS(files.refusal(files.put("a.fz", bytes)), "length of tile 1");
    }
  }

  void a_tile_that_goes_on_after_its_pixels_gets_a_warning() {
    std::string bytes = packed(mixed_image({40, 16, 1, u8}), RICE_1);
    ++bytes[kTileTable + 3];
    files.read(files.put("a.fz", bytes));
    VERIFY_CONTAINS(files.warnings, "stray bytes");
  }

  void a_tile_larger_than_its_place_is_refused() {
    for (const int codec : {GZIP_1, HCOMPRESS_1}) {
      std::string bytes = packed(mixed_image({400, 16, 1, u16}), codec);
      for (const char* key : {"ZNAXIS1", "ZTILE1"}) bytes.replace(bytes.find(key) + 27, 3, "  8");
      VERIFY_CONTAINS(files.refusal(files.put("a.fz", bytes)), "tile 1 cannot be unpacked");
    }
  }

  void a_key_in_lower_case_is_checked_too() {
    std::string bytes = packed(mixed_image({20, 10, 1, u16}), RICE_1);
    bytes.replace(bytes.find("ZTILE2"), 30, "zTILE2  =" + std::string(20, ' ') + "0");
    VERIFY_CONTAINS(files.refusal(files.put("a.fz", bytes)), "ZTILE2");
  }

  void a_table_whose_size_is_no_number_is_refused() {
    std::string bytes = packed(mixed_image({20, 10, 1, u16}), RICE_1);
    bytes.replace(bytes.find("NAXIS1") + 28, 2, "er");
    VERIFY_CONTAINS(files.refusal(files.put("a.fz", bytes)), "header of a table");
  }

  void a_value_longer_than_the_standard_allows_is_refused() {
    const Image stored = mixed_image({20, 10, 1, u16});
    const std::string whole = packed(stored, RICE_1);
    for (const char* key : {"TTYPE1  = ", "TFORM1  = ", "ZCMPTYPE= "}) {
      for (const std::string& value : {std::string(70, 'x'), std::string(70, '\t'),
                                       "'" + std::string(69, 'x'), "(x " + std::string(66, 'x') + ")"}) {
        const std::string bytes = std::string(whole).replace(whole.find(key) + 10, 70, value);
        VERIFY_CONTAINS(files.refusal(files.put("a.fz", bytes)), "header of a table");
      }
    }
    const std::string longest = "TITLE   = '" + std::string(60, 'x') + "'' / xxx'";
    const std::string bytes = std::string(whole).replace(whole.find("OBJECT  = "), 80, longest);
    COMPARE_IMAGES(files.read(files.put("a.fz", bytes)), upside_down(stored));
  }

  void a_long_word_for_a_number_is_refused_however_its_key_is_written() {
    const std::string whole = packed(mixed_image({20, 16, 1, f32}), HCOMPRESS_1);
    const auto refusal = [&](std::string card) {
      card.resize(80, ' ');
      return files.refusal(files.put("a.fz", std::string(whole).replace(whole.find("OBJECT  = "), 80, card)));
    };
    for (const std::string key : {"ZBITPIX", "ZNAXIS", "ZTILE1", "ZVAL2", "ZDITHER0", "ZBLANK", "BLANK"}) {
      for (const std::string& start : {key + "= ", "HIERARCH " + key + "= "}) {
        VERIFY_CONTAINS(refusal(start + std::string(40, '9')), key);
        VERIFY_CONTAINS(refusal(start + "'/" + std::string(40, 'x') + "'"), key);
      }
    }
    VERIFY_CONTAINS(refusal("HIERARCH ZTILE1 = 0"), "ZTILE1");
  }

  void rice_codes_are_followed_to_the_bit() {
    // A first pixel, a split of 0, and then 1, 001 and a run of 80 zeros before the third code's 1.
    const std::string data = "\x55\x32"s + std::string(9, '\0') + "\x01"s;
    QCOMPARE(io::rice_length(data, 3, 32, 1), data.size());
    QCOMPARE(io::rice_length(data, 2, 32, 1), std::size_t{2});
    QVERIFY(!io::rice_length(data, 4, 32, 1));
    QVERIFY(!io::rice_length(data.substr(0, data.size() - 1), 3, 32, 1));
  }

  void damaged_tiles_give_an_image_or_a_file_error() {
    std::mt19937 random(1);
    for (const int codec : {RICE_1, GZIP_2, HCOMPRESS_1, PLIO_1}) {
      const std::string whole = packed(mixed_image({40, 32, 1, codec == PLIO_1 ? u8 : u16}), codec);
      int refused = 0;
      for (int round = 0; round < 100; ++round) {
        std::string bytes = whole;
        const std::size_t at = kTileTable + random() % (whole.find_last_not_of('\0') - kTileTable - 8);
        bytes.replace(at, 8, 8, round % 2 == 0 ? '\0' : static_cast<char>(random()));
        refused += files.refusal(files.put("a.fz", bytes)).empty() ? 0 : 1;
      }
      QVERIFY2(refused > 5, std::to_string(codec).c_str());
    }
  }
};

CAIRN_SUITE(FitsTilesTest, QCoreApplication)
#include "fits_tiles_test.moc"
