#include <limits>
#include <random>

#include "tests/backend/backend_test.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr std::array kFootprints{Footprint::disc, Footprint::square, Footprint::diamond};

/// Noise saturates under a wide footprint and would hide a wrong outline. On this slope with rare spikes,
/// every pixel's result depends on exactly what the footprint reaches.
Image telling_image(const Shape& shape, unsigned seed) {
  std::mt19937 random(seed);
  Image image(shape);
  const double top = shape.type == SampleType::u8 ? 255 : 65535;
  for (int channel = 0; channel < shape.channels; ++channel) {
    const double angle = double(random() % 628) / 100;
    for (std::int64_t i = 0; i < shape.pixels(); ++i) {
      const std::int64_t x = i % shape.width;
      const std::int64_t y = i / shape.width;
      const double slope =
          (double(x) * std::cos(angle) + double(y) * std::sin(angle)) / double(shape.width + shape.height);
      const double share = random() % 300 == 0 ? double(random() % 1000) / 1000
                                               : 0.5 + 0.3 * slope + double(random() % 100) / 5000;
      set_sample(image, x, y, channel, shape.type == SampleType::f32 ? share - 0.5 : std::floor(share * top));
    }
  }
  return image;
}

Image inverted(const Image& image) {
  Image result = image.clone();
  for (std::uint16_t& sample : result.samples<std::uint16_t>()) sample = 65535 - sample;
  return result;
}

}  // namespace

class MorphologyTest : public BackendTest {
  Q_OBJECT

  static void check(Backend& backend, const Image& image, const std::vector<Edit>& edits) {
    std::string context = describe(image.shape());
    for (const Edit& edit : edits) context += " " + to_text(edit);
    const Image& expected = once_for(image, context, [&] { return reference_edits(image, edits); });
    COMPARE_IMAGES_IN(edited(backend, image, edits), expected, context);
  }

 private slots:
  void random_cases_match_the_definition() {
    std::mt19937 random(2);
    for (int round = 0; round < (kSanitized ? 63 : 189) && !QTest::currentTestFailed(); ++round) {
      const Shape shape{1 + std::int64_t(random() % 90), 1 + std::int64_t(random() % 40),
                        1 + int(random() % 2), kAllTypes.at(round % 3)};
      Image image = round % 2 == 0 ? telling_image(shape, round) : random_image(shape, round);
      if (random() % 3 == 0) punch_holes(image, round % 4 == 0 ? 0.9 : 0.1, round);
      const int radius = int(random() % (round % 5 == 0 ? 30 : 9));
      check(backend(), image, {Morph{MorphOp(round % 7), kFootprints.at(round / 3 % 3), radius}});
    }
  }

  void images_of_many_blocks_match_the_definition() {
    for (const SampleType type : kAllTypes) {
      const Image image = telling_image({1601, 83, 1, type}, 5);
      for (const Footprint footprint : kFootprints) {
        check(backend(), image, {Morph{MorphOp::erode, footprint, 1}, Morph{MorphOp::dilate, footprint, 7}});
      }
      check(backend(), telling_image({17'001, 3, 1, type}, 6),
            {Morph{MorphOp::gradient, Footprint::square, 21}});
      check(backend(), telling_image({3, 2'003, 1, type}, 7),
            {Morph{MorphOp::gradient, Footprint::square, 150}});
    }
  }

  void a_radius_may_exceed_the_image() {
    for (const Footprint footprint : kFootprints) {
      for (const int radius : {24, 60, 1000}) {
        check(backend(), telling_image({31, 17, 1, SampleType::u16}, radius),
              {Morph{MorphOp::erode, footprint, radius}});
      }
      if (kSanitized && is_gpu() && footprint == Footprint::disc) continue;  // Thousands of taps.
      check(backend(), telling_image({2100, 2, 1, SampleType::f32}, 8),
            {Morph{MorphOp::dilate, footprint, 1000}});
      check(backend(), telling_image({2, 2100, 1, SampleType::u8}, 9),
            {Morph{MorphOp::erode, footprint, 999}});
    }
  }

  void one_pixel_dilates_to_the_footprint() {
    for (const int radius : {5, 50, 251}) {
      const int side = 2 * radius + 9;
      Image spot = constant_image({side, side, 1, SampleType::u8}, 0);
      Image disc = spot.clone();
      const int centre = side / 2;
      set_sample(spot, centre, centre, 0, 200);
      for (int i = 0; i < side * side; ++i) {
        if (std::hypot(i % side - centre, i / side - centre) <= radius)
          set_sample(disc, i % side, i / side, 0, 200);
      }
      COMPARE_IMAGES(edited(backend(), spot, {Morph{MorphOp::dilate, Footprint::disc, radius}}), disc);
    }
  }

  void erosion_and_dilation_are_dual() {
    const Image image = telling_image({333, 141, 1, SampleType::u16}, 10);
    for (const Footprint footprint : kFootprints) {
      COMPARE_IMAGES(inverted(edited(backend(), inverted(image), {Morph{MorphOp::dilate, footprint, 43}})),
                     edited(backend(), image, {Morph{MorphOp::erode, footprint, 43}}));
    }
  }

  void opening_twice_equals_once() {
    Image image = telling_image({207, 111, 1, SampleType::f32}, 11);
    punch_holes(image, 0.05, 1);
    for (const Footprint footprint : kFootprints) {
      for (const MorphOp op : {MorphOp::open, MorphOp::close}) {
        const Morph morph{op, footprint, 17};
        COMPARE_IMAGES(edited(backend(), image, {morph, morph}), edited(backend(), image, {morph}));
      }
    }
  }

  void infinities_are_values_and_their_difference_is_missing() {
    Image image = random_image({40, 30, 1, SampleType::f32}, 12);
    for (int i = 0; i < 100; ++i)
      set_sample(image, 5 + i % 10, 5 + i / 10, 0, std::numeric_limits<double>::infinity());
    set_sample(image, 30, 20, 0, -std::numeric_limits<double>::infinity());
    check(backend(), image,
          {Morph{MorphOp::gradient, Footprint::disc, 2}, Morph{MorphOp::erode, Footprint::disc, 5}});
  }

  void every_channel_of_many_is_done() {
    check(backend(), random_image({19, 13, 64, SampleType::u16}, 13),
          {Morph{MorphOp::tophat, Footprint::disc, 5}});
  }

  void tiles_give_the_same_bits() {
    for (const SampleType type : kAllTypes) {
      Image image = telling_image({403, 301, 3, type}, 14);
      if (type != SampleType::u16) punch_holes(image, 0.02, 2);
      const auto small = backend_within(image.shape().bytes() / 2);
      for (const Footprint footprint : kFootprints) {
        const std::vector<Edit> edits{Morph{MorphOp::dilate, footprint, 1}, Grey{},
                                      Morph{MorphOp::blackhat, footprint, 6}};
        COMPARE_IMAGES_IN(edited(*small, image, edits), edited(backend(), image, edits), describe(type));
      }
    }
  }

  void a_budget_too_small_for_any_tile_is_an_error() {
    const Image image = random_image({300, 300, 1, SampleType::u16}, 15);
    QVERIFY_THROWS_EXCEPTION(
        OutOfMemory, edited(*backend_within(4096), image, {Morph{MorphOp::erode, Footprint::disc, 90}}));
  }
};

CAIRN_SUITE(MorphologyTest, QCoreApplication)
#include "morphology_test.moc"
