#include "core/cpu/cpu_backend.hpp"
#include "core/steps/series.hpp"
#include "tests/backend/backend_test.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

using Pixels = std::vector<std::uint32_t>;

Pixels rendered(Canvas& canvas, const Passes& edits, const Rect& region, int reduction, double white) {
  Pixels pixels(std::size_t(divide_up(region.width, reduction)) * divide_up(region.height, reduction),
                0x12345678);
  canvas.render(edits, region, reduction, tabulate({0, white}), pixels);
  return pixels;
}

/// The furthest that any colour of the picture lies from its box's mean, in screen levels.
double worst_error(const Pixels& pixels, const Image& image, const Rect& region, int reduction) {
  const int width = divide_up(region.width, reduction);
  double worst = 0;
  for (int i = 0; i < std::ssize(pixels); ++i) {
    const Rect box =
        Rect{region.x + i % width * reduction, region.y + i / width * reduction, reduction, reduction}
            .clipped(region);
    for (int colour = 0; colour < 3; ++colour) {
      double total = 0;
      for (int k = 0; k < box.pixels(); ++k)
        total += image.at(box.x + k % box.width, box.y + k / box.width, colour % image.channels());
      const double expected =
          255 * std::clamp(total / double(box.pixels()) / opaque_value(image.type()), 0.0, 1.0);
      worst = std::max(worst, std::abs(expected - (pixels[i] >> (16 - 8 * colour) & 255)));
    }
  }
  return worst;
}

}  // namespace

class PictureTest : public BackendTest {
  Q_OBJECT

 private slots:
  void grey_has_the_stated_weights() {
    Image image = constant_image({3, 1, 3, SampleType::u16}, 0);
    for (int channel = 0; channel < 3; ++channel) set_sample(image, channel, 0, channel, 1500);
    const Image grey = edited(backend(), image, {Grey{}});
    QCOMPARE(grey.at(0, 0), 449);  // 448.5, rounded up.
    QCOMPARE(grey.at(1, 0), 881);
    QCOMPARE(grey.at(2, 0), 171);
  }

  void grey_matches_the_definition() {
    for (const SampleType type : kAllTypes) {
      for (const int channels : {1, 3}) {
        Image image = random_image({4099, 5, channels, type}, 1);
        punch_holes(image, 0.1, 2);
        COMPARE_IMAGES(edited(backend(), image, {Grey{}}), reference_edits(image, std::array{Edit(Grey{})}));
      }
    }
  }

  void a_picture_shows_box_means_of_the_exact_result() {
    const std::vector<Edit> edits{Morph{MorphOp::open, Footprint::disc, 1},
                                  Morph{MorphOp::gradient, Footprint::disc, 5}};
    const auto cpu = make_cpu_backend();
    for (const SampleType type : kAllTypes) {
      for (const int channels : {1, 2, 3}) {
        const Image image = random_image({211, 67, channels, type}, 3);
        const Image& expected =
            once_for(image, describe(image.shape()), [&] { return reference_edits(image, edits); });
        Canvas canvas(backend(), image, Canvas::Use::resident);
        Canvas on_cpu(*cpu, image, Canvas::Use::once);
        const Passes passes = passes_for(image, edits);
        for (const Rect& region : {Rect{77, 21, 101, 30}, Rect{0, 0, 211, 67}, Rect{210, 66, 1, 1}}) {
          for (const int reduction : {1, 3, 20}) {
            const Pixels pixels = rendered(canvas, passes, region, reduction, opaque_value(type));
            QVERIFY(worst_error(pixels, expected, region, reduction) < 0.51);
            QVERIFY(pixels == rendered(on_cpu, passes, region, reduction, opaque_value(type)));
          }
          QCOMPARE(canvas.values_at(passes, 5, 60).back(), expected.at(5, 60, channels - 1));
        }
      }
    }
  }

  void each_colour_has_its_own_balance() {
    const auto cpu = make_cpu_backend();
    for (const SampleType type : kAllTypes) {
      const Image image = random_image({97, 31, 3, type}, 9);
      const double white = opaque_value(type);
      const ToneCurve curve{0, white, 0.5, false, {1.3, 1, 2.1}, {-0.1 * white, 0.2 * white, -0.7 * white}};
      const auto picture = [&](Backend& device, int reduction) {
        Pixels pixels(std::size_t(divide_up(97, reduction)) * divide_up(31, reduction));
        Canvas(device, image, Canvas::Use::once)
            .render({}, {0, 0, 97, 31}, reduction, tabulate(curve), pixels);
        return pixels;
      };
      const Pixels pixels = picture(backend(), 1);
      for (int i = 0; i < 3 * 97 * 31; ++i) {
        const int colour = i % 3;
        const double value =
            image.at(i / 3 % 97, i / 3 / 97, colour) * curve.gains[colour] + curve.offsets[colour];
        const double shown = pixels[i / 3] >> (16 - 8 * colour) & 255;
        QVERIFY(std::abs(255 * std::clamp(value / white, 0.0, 1.0) - shown) < 0.51);
      }
      QVERIFY(pixels == picture(*cpu, 1) && picture(backend(), 3) == picture(*cpu, 3));
    }
  }

  void missing_pixels_are_transparent() {
    for (const SampleType type : kAllTypes) {
      Image image = random_image({20, 10, 1, type}, 4);
      punch_holes(image, 0.5, 5);
      Canvas canvas(backend(), image, Canvas::Use::resident);
      const Pixels pixels = rendered(canvas, {}, {0, 0, 20, 10}, 1, opaque_value(type));
      int missing = 0;
      for (int i = 0; i < 200; ++i) {
        const bool is_missing = std::isnan(canvas.values_at({}, i % 20, i / 20).front());
        missing += int(is_missing);
        QCOMPARE(pixels[i] >> 24 == 0, is_missing);
      }
      QVERIFY(missing > 50 && missing < 150);
    }
  }

  void a_tiled_picture_is_the_same() {
    const Image image = random_image({700, 500, 3, SampleType::u16}, 6);
    const Passes edits = passes_for(image, std::array{Edit(Morph{MorphOp::erode, Footprint::disc, 5})});
    const auto small = backend_within(500 << 10);
    Canvas tiled(*small, image, Canvas::Use::resident);
    Canvas whole(backend(), image, Canvas::Use::resident);
    QVERIFY(rendered(tiled, edits, {0, 0, 700, 500}, 3, 3000) ==
            rendered(whole, edits, {0, 0, 700, 500}, 3, 3000));
  }

  void a_drag_needs_no_new_memory() {
    const Image image = random_image({150, 100, 3, SampleType::u16}, 7);
    // Room for a fixed number of whole planes: were more taken, the canvas would forget its picture and tile.
    const auto limited = backend_within(std::int64_t{10} * 320 * 220 * 2);
    Canvas canvas(*limited, image, Canvas::Use::resident);
    std::int64_t allocations = 0;
    for (const int radius : {9, 1, 2, 30, 77, 5, 400}) {
      const Passes edits =
          passes_for(image, std::array{Edit(Morph{MorphOp::erode, Footprint::disc, radius})});
      rendered(canvas, edits, {0, 0, 150, 100}, 2, 65535);
      QVERIFY(canvas.remembers(edits, {0, 0, 150, 100}));
      if (radius == 9) allocations = setup().faults->allocations;
      QCOMPARE(setup().faults->allocations.load(), allocations);
    }
  }

  void cancelling_throws_and_leaves_the_canvas_usable() {
    const Image image = random_image({64, 48, 1, SampleType::u8}, 8);
    const std::vector<Edit> edits{Morph{MorphOp::close, Footprint::disc, 6}};
    Canvas canvas(backend(), image, Canvas::Use::resident);
    Image result = poisoned_image(image.shape());
    const std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, canvas.apply(passes_for(image, edits), result, stop.get_token()));
    canvas.apply(passes_for(image, edits), result);
    COMPARE_IMAGES(result, reference_edits(image, edits));
  }
};

CAIRN_SUITE(PictureTest, QCoreApplication)
#include "picture_test.moc"
