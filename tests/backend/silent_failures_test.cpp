#include <numeric>

#include "tests/backend/backend_test.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

/// The ways in which GPU image code most often goes wrong with no error.
class SilentFailuresTest : public BackendTest {
  Q_OBJECT

  /// Erodes a float image whose every pixel tells its place, and checks all of them.
  void check_huge_image(std::int64_t width, std::int64_t height) {
    const auto value = [](std::int64_t x, std::int64_t y) { return float(x + 509 * y); };
    Image image({width, height, 1, SampleType::f32});
    float* const samples = image.samples<float>().data();
    for (std::int64_t y = 0; y < height; ++y) {
      for (std::int64_t x = 0; x < width; ++x) samples[y * width + x] = value(x, y);
    }
    const Image result = edited(backend(), image, {Morph{MorphOp::erode, Footprint::disc, 1}});
    const float* const eroded = result.samples<float>().data();
    std::int64_t wrong = 0;
    for (std::int64_t y = 0; y < height; ++y) {
      for (std::int64_t x = 0; x < width; ++x) {
        wrong += int(eroded[y * width + x] !=
                     (y > 0 ? value(x, y - 1) : value(std::max<std::int64_t>(x - 1, 0), 0)));
      }
    }
    QCOMPARE(wrong, 0);

    if (!setup().real) return;
    const auto stacker = backend().start_stack(image.shape(), 2);
    stacker->add(result);
    stacker->add(result);
    stacker->finish(StackMethod::mean, {}, image);
    QVERIFY(std::equal(eroded, eroded + width * height, samples));
  }

 private slots:
  void the_average_of_29_images_is_not_the_first() {
    std::vector<Image> frames;
    frames.reserve(29);
    for (int i = 0; i < 29; ++i) frames.push_back(random_image({640, 640, 3, SampleType::u8}, i));
    QCOMPARE(frames[0].shape().bytes(), 1'228'800);
    COMPARE_IMAGES(stacked(backend(), frames, StackMethod::mean, SampleType::u8),
                   reference_stack(frames, StackMethod::mean, SampleType::u8));
    if (!is_gpu()) return;
    setup().faults->forced_threads = 6144;
    QVERIFY_THROWS_EXCEPTION(DeviceError, stacked(backend(), frames, StackMethod::mean, SampleType::u8));
  }

  void every_pixel_of_a_huge_image_is_written() {
    if (!is_first_variant()) QSKIP("Run once, for its size");
    if (platform::memory_status().available < std::int64_t{7} << 30) QSKIP("Needs 7 GB of memory");
    check_huge_image(16'384, 21'760);
  }

  void a_plane_may_pass_four_gigabytes() {
    if (!setup().real || !is_first_variant()) QSKIP("Run once, on a real GPU");
    if (platform::memory_status().available < std::int64_t{24} << 30) QSKIP("Needs 24 GB of memory");
    check_huge_image(36'001, 31'003);
  }

  void erosion_covers_the_whole_image_at_every_depth() {
    for (const SampleType type : kAllTypes) {
      const Image image = random_image({82, 82, 1, type}, 1);
      for (const int radius : {1, 3, 8}) {
        const std::vector<Edit> edits{Morph{MorphOp::erode, Footprint::disc, radius}};
        COMPARE_IMAGES_IN(edited(backend(), image, edits), reference_edits(image, edits), describe(type));
      }
    }
  }

  void rgba_to_grey_covers_sizes_that_fit_no_block() {
    for (const auto& [width, height] : {std::pair(557, 313), std::pair(1, 70'001), std::pair(70'001, 1)}) {
      Image image = random_image({width, height, 3, SampleType::u8}, 2);
      punch_holes(image, 0.2, 3);
      COMPARE_IMAGES(edited(backend(), image, {Grey{}}), reference_edits(image, std::array{Edit(Grey{})}));
    }
  }

  void two_arrays_add_up_with_512_threads_a_block() {
    std::array frames{Image({1024, 1, 1, SampleType::f32}), Image({1024, 1, 1, SampleType::f32})};
    for (Image& frame : frames) std::iota(frame.samples<float>().begin(), frame.samples<float>().end(), 1.0F);
    const auto limited =
        is_gpu() ? test_gpu_driver({setup().real, 512})->open("cuda:0", 0) : backend_within(0);
    const Image sum = stacked(*limited, frames, StackMethod::sum, SampleType::f32);
    for (int i = 0; i < 1024; ++i) QCOMPARE(sum.at(i, 0), 2 * (i + 1));
  }
};

CAIRN_SUITE(SilentFailuresTest, QCoreApplication)
#include "silent_failures_test.moc"
