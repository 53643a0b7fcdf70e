// Mosaics, camera RAW and colour profiles.

#include <cmath>

#include "core/io/carry_over.hpp"
#include "core/io/develop.hpp"
#include "core/io/display_colour.hpp"
#include "core/io/writer.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr std::array kBayerPatterns{"RGGB", "BGGR", "GRBG", "GBRG"};
constexpr const char* kXTrans = "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG";

Image plain_colour(const Shape& shape, const std::array<double, 3>& rgb) {
  std::vector<double> planes;
  for (const double level : rgb) planes.insert(planes.end(), shape.pixels(), level);
  return image_of(shape, planes);
}

Image developed(Image frame, Debayer debayer = Debayer::automatic) {
  const Metadata reference = frame.metadata;
  const Shape promised = developed_shape(frame.shape(), reference, debayer);
  Image result = develop(std::move(frame), debayer, reference);
  if (result.shape() != promised) throw std::logic_error("developed_shape() promised another shape");
  return result;
}

/// Fine detail that all colours share, as in photographs.
Image textured_scene() {
  Image scene({96, 120, 3, f32});
  for (int y = 0; y < 120; ++y) {
    for (int x = 0; x < 96; ++x) {
      const double light = 0.5 + 0.2 * std::sin(x * 0.9 + y * 0.3) + ((x + 2 * y) % 29 < 12 ? 0.2 : 0);
      for (int channel = 0; channel < 3; ++channel)
        set_sample(scene, x, y, channel, light * (1 - 0.15 * channel));
    }
  }
  return scene;
}

/// The mean of the nearest samples of a colour.
double bilinear(const Image& mosaic, const std::string& letters, int x, int y, int channel) {
  const int period = letters.size() == 4 ? 2 : 6;
  for (int reach = 0;; ++reach) {
    double sum = 0;
    int count = 0;
    for (int v = y - reach; v <= y + reach; ++v) {
      for (int u = x - reach; u <= x + reach; ++u) {
        if (letters[v % period * period + u % period] != "RGB"[channel]) continue;
        sum += mosaic.at(u, v);
        ++count;
      }
    }
    if (count > 0) return sum / count;
  }
}

/// A sensor's numbers for light of these shares of white, under DngSettings' default neutral.
Image lit_sensor(const std::array<double, 3>& light) {
  std::array<double, 3> codes{};
  for (int c = 0; c < 3; ++c) {
    codes[c] =
        std::round(kDngBlack + std::min(1.0, light[c] * DngSettings().neutral[c]) * (kDngWhite - kDngBlack));
  }
  return plain_colour({48, 36, 3, u16}, codes);
}

double srgb_curve(double linear) {
  return linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

}  // namespace

class ColourTest : public QObject {
  Q_OBJECT
  Files files;
  const Path dng = files / "a.dng";

 private slots:
  void fits_mosaics_get_the_right_colours_the_right_way_up() {
    for (const std::string pattern : kBayerPatterns) {
      for (const int height : {10, 11}) {
        for (int variant = 0; variant < 8; ++variant) {
          const int dx = variant & 1;
          const int dy = variant >> 1 & 1;
          const bool top_down = (variant & 4) != 0;
          const Image sensor = through_filter(plain_colour({14, 14, 3, u16}, {3000, 2000, 1000}), pattern);
          Image stored =
              rearranged(sensor, 12, height, [&](auto x, auto y) { return std::pair(x + dx, y + dy); });
          set_sample(stored, 0, 0, 0, 60000);
          files.put("a.fits", fits_of(stored, {"BAYERPAT='" + pattern + "'", "XBAYROFF=" + std::to_string(dx),
                                               "YBAYROFF=" + std::to_string(dy),
                                               top_down ? "ROWORDER='TOP-DOWN'" : "ROWORDER='BOTTOM-UP'"}));
          const Image rgb = developed(files.read("a.fits"));
          const Image right = rearranged(rgb, 8, height, [](auto x, auto y) { return std::pair(x + 4, y); });
          COMPARE_IMAGES_IN(right, plain_colour(right.shape(), {3000, 2000, 1000}),
                            pattern + std::to_string(variant));
          QVERIFY(rgb.at(0, top_down ? 0 : height - 1, 1) > 20000);
          QVERIFY(!rgb.metadata.mosaic);
        }
      }
    }
  }

  void a_named_pattern_overrides_the_file_and_none_keeps_the_mosaic() {
    const Image scene = plain_colour({8, 6, 3, u16}, {3000, 2000, 1000});
    files.put("a.fits", fits_of(through_filter(scene, "GRBG"), {"BAYERPAT='BGGR'"}));
    COMPARE_IMAGES(developed(files.read("a.fits"), Debayer::grbg), scene);
    COMPARE_IMAGES(developed(through_filter(scene, "BGGR"), Debayer::bggr), scene);
    const Image kept = developed(files.read("a.fits"), Debayer::none);
    COMPARE_IMAGES(kept, files.read("a.fits"));
    QVERIFY(kept.metadata.mosaic);
  }

  void rgb_is_never_demosaiced() {
    const Image rgb = random_image({8, 6, 3, u16}, 1);
    files.put("a.fits", fits_of(rgb, {"BAYERPAT='RGGB'", "ROWORDER='TOP-DOWN'"}));
    COMPARE_IMAGES(developed(files.read("a.fits")), rgb);
    COMPARE_IMAGES(developed(files.read("a.fits"), Debayer::rggb), rgb);
  }

  void demosaicing_beats_bilinear() {
    const Image scene = textured_scene();
    for (const std::string letters : {"RGGB", "GBRG", kXTrans}) {
      Image mosaic = through_filter(scene, letters);
      Mosaic filter{letters.size() == 4 ? 2 : 6, {}};
      for (std::size_t i = 0; i < letters.size(); ++i)
        filter.colours[i] = std::string("RGB").find(letters[i]);
      mosaic.metadata.mosaic = filter;
      const Image rgb = developed(mosaic.clone());
      COMPARE_IMAGES(through_filter(rgb, letters), mosaic);
      double error = 0;
      double bilinear_error = 0;
      for (int sample = 0; sample < 3 * 90 * 114; ++sample) {
        const int channel = sample % 3;
        const int x = 3 + sample / 3 % 90;
        const int y = 3 + sample / 270;
        error += std::pow(rgb.at(x, y, channel) - scene.at(x, y, channel), 2);
        bilinear_error += std::pow(bilinear(mosaic, letters, x, y, channel) - scene.at(x, y, channel), 2);
      }
      QVERIFY2(error < bilinear_error / 2, (letters + " " + std::to_string(error / bilinear_error)).c_str());
    }
  }

  void a_missing_pixel_does_not_spread() {
    Image expected = plain_colour({10, 10, 3, f32}, {0.75, 0.5, -0.25});
    Image mosaic = through_filter(expected, "RGGB");
    set_sample(mosaic, 4, 5, 0, NAN);
    for (int channel = 0; channel < 3; ++channel) set_sample(expected, 4, 5, channel, NAN);
    COMPARE_IMAGES(developed(std::move(mosaic), Debayer::rggb), expected);
  }

  void tiny_mosaics_are_handled() {
    for (int size = 0; size < 9; ++size) {
      const Shape shape{1 + size % 3, 1 + size / 3, 3, u16};
      const Image scene = plain_colour(shape, {7, 7, 7});
      COMPARE_IMAGES(developed(through_filter(scene, "RGGB"), Debayer::rggb), scene);
    }
  }

  void cropping_moves_the_filter() {
    const Image scene = plain_colour({9, 9, 3, u16}, {3000, 2000, 1000});
    Image part = rearranged(through_filter(scene, "RGGB"), 6, 6,
                            [](auto x, auto y) { return std::pair(x + 1, y + 2); });
    part.metadata.mosaic = Mosaic{2, {0, 1, 1, 2}};
    crop_metadata(part.metadata, {9, 9, 1, u16}, {1, 2, 6, 6});
    COMPARE_IMAGES(developed(std::move(part)), plain_colour({6, 6, 3, u16}, {3000, 2000, 1000}));
  }

  void raw_is_a_linear_mosaic_that_keeps_noise_below_black() {
    Image sensor = constant_image({48, 36, 1, u16}, kDngBlack);
    set_sample(sensor, 1, 0, 0, kDngBlack - 12);
    set_sample(sensor, 2, 0, 0, kDngWhite);
    write_dng(files / "misnamed.tif", sensor, {.filter = "GRBG", .orientation = 6});
    const Image image = files.read("misnamed.tif");
    QCOMPARE(image.shape(), (Shape{48, 36, 1, f32}));
    QCOMPARE(image.at(0, 0), 0);
    QVERIFY(std::abs(image.at(1, 0) + 12 * 65535.0 / (kDngWhite - kDngBlack)) < 0.01);
    QVERIFY(std::abs(image.at(2, 0) - 65535) < 0.01);
    QCOMPARE(image.metadata.full_scale, 65535.0);
    QCOMPARE(image.metadata.mosaic, (Mosaic{2, {1, 0, 2, 1}}));
    QCOMPARE(image.metadata.camera, "Acme One");
    QVERIFY(image.metadata.linear);
  }

  void raw_develops_to_the_scene_without_brightening() {
    const Image sensor = lit_sensor({0.1, 0.05, 0.02});
    const Image expected = plain_colour({48, 36, 3, f32}, {6553.5, 3276.75, 1310.7});
    for (const std::string filter : {"RGGB", "GBRG", kXTrans, ""}) {
      write_dng(dng, filter.empty() ? sensor.clone() : through_filter(sensor, filter), {.filter = filter});
      const Image rgb = developed(files.read(dng));
      QVERIFY2(largest_difference(rgb, expected) < 10, filter.c_str());
      QVERIFY(rgb.metadata.linear && !rgb.metadata.raw);
    }
  }

  void raw_colour_matrix_is_applied_by_rows() {
    Image camera = plain_colour({2, 2, 3, f32}, {1, 10, 100});
    camera.metadata.raw = RawColour{{2, 1, 1}, {1, 1, 0, 0, 0, 1, -1, 0, 0}, 1};
    COMPARE_IMAGES(developed(std::move(camera)), plain_colour({2, 2, 3, f32}, {12, 100, -2}));
  }

  void blown_highlights_are_white() {
    write_dng(dng, through_filter(lit_sensor({3, 3, 3}), "RGGB"));
    QVERIFY(largest_difference(developed(files.read(dng)),
                               plain_colour({48, 36, 3, f32}, {65535, 65535, 65535})) < 1);
  }

  void a_batch_takes_the_references_balance_and_orientation() {
    const Image sensor = through_filter(smooth_image({48, 36, 3, u16}), "RGGB");
    write_dng(files / "reference.dng", sensor, {.orientation = 6});
    write_dng(files / "level.dng", sensor);
    write_dng(dng, sensor, {.neutral = {0.9F, 1, 0.3F}});
    const Image frame = develop(files.read(dng), Debayer::automatic, files.info("reference.dng").metadata);
    const Image level = developed(files.read("level.dng"));
    COMPARE_IMAGES(frame, rearranged(level, 36, 48, [](auto x, auto y) { return std::pair(y, 35 - x); }));
  }

  void a_saved_mosaic_develops_as_the_raw_did() {
    write_dng(dng, through_filter(smooth_image({48, 36, 3, u16}), "GBRG"),
              {.filter = "GBRG", .orientation = 8});
    for (const char* name : {"mosaic.tif", "mosaic.fits"}) {
      save_image(files / name, developed(files.read(dng), Debayer::none));
      COMPARE_IMAGES_IN(developed(files.read(name)), developed(files.read(dng)), name);
    }
  }

  void linear_results_carry_a_profile_that_shows_them_right() {
    for (const int channels : {1, 3}) {
      Image image = random_image({4, 4, channels, u16}, 1);
      image.metadata.linear = true;
      for (const char* name : {"linear.tif", "linear.png", "linear.fits"}) {
        save_image(files / name, image, {.overwrite = true});
        QVERIFY(files.info(name).metadata.linear);
        QVERIFY(files.info(name).metadata.icc_profile.empty());
      }
      VERIFY_CONTAINS(read_file(files / "linear.png"), "iCCP");
      const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(
          TIFFOpen((files / "linear.tif").string().c_str(), "r"), TIFFClose);
      std::uint32_t size = 0;
      const std::uint8_t* profile = nullptr;
      QVERIFY(TIFFGetField(tiff.get(), TIFFTAG_ICCPROFILE, &size, &profile) != 0);
      const DisplayColour display({profile, size});
      for (const std::uint32_t level : {0, 2, 46, 128, 255}) {
        std::array pixel{0x80000000 | level * 0x010101};
        display.to_srgb(pixel);
        QCOMPARE(pixel[0] >> 24, 0x80U);
        QVERIFY(std::abs((pixel[0] & 0xFF) - 255 * srgb_curve(level / 255.0)) <= 1);
      }
    }
  }

  void empty_broken_and_srgb_profiles_change_nothing() {
    std::vector<std::uint8_t> broken = gamma_profile(1);
    broken.resize(200);
    for (const auto& profile : {std::vector<std::uint8_t>(), broken, gamma_profile(0)}) {
      std::array pixel{0xFF123456U};
      DisplayColour(profile).to_srgb(pixel);
      QCOMPARE(pixel[0], 0xFF123456U);
    }
    QVERIFY(same_colour_profile(gamma_profile(0), {}));
    QVERIFY(!same_colour_profile(gamma_profile(1.8), {}));
    QVERIFY(!same_colour_profile(gamma_profile(1.8), gamma_profile(2.2)));
  }
};

CAIRN_SUITE(ColourTest, QCoreApplication)
#include "colour_test.moc"
