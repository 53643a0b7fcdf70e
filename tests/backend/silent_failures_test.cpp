#include <numeric>

#include "tests/backend/backend_test.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

/// The ways in which GPU image code most often goes wrong with no error.
class SilentFailuresTest : public BackendTest {
  Q_OBJECT

  /// Erodes an image and checks every pixel. Its rows are cut from one line of noise, each a little further
  /// on, so the right answer's rows come from one line too.
  template <class T>
  void check_huge_image(Backend& device, std::int64_t width, std::int64_t height) {
    constexpr std::int64_t kShift = 3;
    const Image noise = random_image({width + kShift * height, 1, 1, kSampleTypeOf<T>}, 1);
    const T* const line = noise.samples<T>().data();
    std::vector<T> eroded_line(noise.width());
    for (std::int64_t i = kShift; i + kShift < noise.width(); ++i)
      eroded_line[i] = std::min({line[i - kShift], line[i - 1], line[i], line[i + 1], line[i + kShift]});

    Image image({width, height, 1, kSampleTypeOf<T>});
    for (std::int64_t y = 0; y < height; ++y)
      std::copy_n(line + kShift * y, width, image.samples<T>().data() + y * width);
    const Image result = edited(device, image, {Morph{MorphOp::erode, Footprint::disc, 1}});

    const auto at = [&](std::int64_t x, std::int64_t y) {
      return line[std::clamp<std::int64_t>(x, 0, width - 1) +
                  kShift * std::clamp<std::int64_t>(y, 0, height - 1)];
    };
    for (std::int64_t y = 0; y < height; ++y) {
      const T* const row = result.samples<T>().data() + y * width;
      const bool inner = y > 0 && y < height - 1;
      bool right = !inner || std::equal(row + 1, row + width - 1, &eroded_line[kShift * y + 1]);
      for (std::int64_t x = 0; x < width; x += inner ? width - 1 : 1)
        right &= row[x] == std::min({at(x, y - 1), at(x - 1, y), at(x, y), at(x + 1, y), at(x, y + 1)});
      if (!right) QFAIL(qPrintable(QString("Row %1 is wrong").arg(y)));
    }

    if (!setup().real) return;
    const auto stacker = device.start_stack(image.shape(), 2);
    stacker->add(result);
    stacker->add(result);
    stacker->finish(StackMethod::mean, {}, image);
    COMPARE_IMAGES(image, result);
  }

 private slots:
  void the_average_of_29_images_is_not_the_first() {
    if (kSanitized && !is_first_variant()) QSKIP("Run once under a sanitizer, for its size");
    const Shape shape{640, 640, 3, SampleType::u8};
    QCOMPARE(shape.bytes(), 1'228'800);
    // Each frame is a part of one long run of noise.
    const Image noise = random_image({640, 640 + 29, 3, SampleType::u8}, 1);
    std::vector<Image> frames(29);
    for (int i = 0; i < 29; ++i) {
      frames[i] = Image(shape);
      std::copy_n(noise.bytes() + 1009 * i, shape.bytes(), frames[i].bytes());
    }
    COMPARE_IMAGES(stacked(backend(), frames, StackMethod::mean, SampleType::u8), once_for(noise, "", [&] {
                     return reference_stack(frames, StackMethod::mean, SampleType::u8);
                   }));
  }

  void every_pixel_of_a_huge_image_is_written() {
    if (kSanitized) QSKIP("Too large for a sanitizer");
    if (!has_whole_grid()) QSKIP("Not repeated, for its size");
    if (platform::memory_status().available < std::int64_t{setup().real ? 12 : 2} << 30)
      QSKIP("Needs more memory");
    if (setup().real) return check_huge_image<float>(backend(), 16'384, 21'760);
    // In one piece, which the small card has no room for.
    const auto roomy = is_gpu() ? test_gpu_driver()->open("cuda:0", 0) : backend_within(0);
    check_huge_image<std::uint8_t>(*roomy, 16'384, 21'760);
  }

  void a_plane_may_pass_four_gigabytes() {
    if (!setup().real || !is_first_variant()) QSKIP("Run once, on a real GPU");
    if (platform::memory_status().available < std::int64_t{24} << 30) QSKIP("Needs 24 GB of memory");
    check_huge_image<float>(backend(), 36'001, 31'003);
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
