#include <random>

#include "tests/backend/backend_test.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

std::vector<Image> random_frames(const Shape& shape, int count, int seed) {
  std::vector<Image> frames;
  frames.reserve(count);
  for (int i = 0; i < count; ++i) frames.push_back(random_image(shape, seed * 2000 + i));
  return frames;
}

}  // namespace

class StackTest : public BackendTest {
  Q_OBJECT

 private slots:
  void any_count_depth_and_method_is_exact() {
    std::mt19937 random(1);
    for (const int count : {1, 2, 33, 257, 1001}) {
      for (const SampleType type : kAllTypes) {
        const Shape shape{1 + std::int64_t(random() % 40), 1 + std::int64_t(random() % 9),
                          1 + int(random() % 3), type};
        const std::vector<Image> frames = random_frames(shape, count, count);
        for (const SampleType saved : kAllTypes) {
          const auto up = std::int64_t(saved == SampleType::f32 ? 1 : opaque_value(saved));
          const auto down = std::int64_t(saved == SampleType::f32 ? 1 : opaque_value(type));
          const std::string context =
              std::to_string(count) + " of " + describe(shape) + " to " + describe(saved);
          COMPARE_IMAGES_IN(stacked(backend(), frames, StackMethod::mean, saved, {double(up), double(down)}),
                            reference_stack(frames, StackMethod::mean, saved, up, down), context);
          COMPARE_IMAGES_IN(stacked(backend(), frames, StackMethod::sum, saved),
                            reference_stack(frames, StackMethod::sum, saved), context);
        }
      }
    }
  }

  void halves_round_up() {
    const Shape shape{5, 3, 1, SampleType::u8};
    const std::array frames{constant_image(shape, 2), constant_image(shape, 3)};
    COMPARE_IMAGES(stacked(backend(), frames, StackMethod::mean, SampleType::u8), constant_image(shape, 3));
    COMPARE_IMAGES(stacked(backend(), frames, StackMethod::mean, SampleType::u16, {65535, 255}),
                   constant_image({5, 3, 1, SampleType::u16}, 643));
  }

  void black_is_an_ordinary_value() {
    const Shape shape{9, 2, 3, SampleType::u16};
    const std::array frames{constant_image(shape, 0), constant_image(shape, 0)};
    COMPARE_IMAGES(stacked(backend(), frames, StackMethod::mean, SampleType::u16), frames[0]);
  }

  void seventy_thousand_white_frames_do_not_overflow() {
    const Image white = constant_image({3, 2, 1, SampleType::u16}, 65535);
    const auto stacker = backend().start_stack(white.shape(), 70'000);
    for (int i = 0; i < 70'000; ++i) stacker->add(white);
    Image result = poisoned_image(white.shape());
    stacker->finish(StackMethod::mean, {}, result);
    COMPARE_IMAGES(result, white);
  }

  void missing_samples_take_no_part() {
    for (const SampleType type : kAllTypes) {
      for (const bool some_frames_whole : {false, true}) {
        std::vector<Image> frames = random_frames({37, 11, 3, type}, 5, 7);
        for (int i = 0; i < 5; ++i) {
          if (!some_frames_whole || i % 2 == 1) punch_holes(frames[i], 0.6, i);
        }
        for (const SampleType saved : {SampleType::u16, SampleType::f32}) {
          Tally<std::int64_t> tally;
          COMPARE_IMAGES_IN(stacked(backend(), frames, StackMethod::mean, saved, {}, &tally),
                            reference_stack(frames, StackMethod::mean, saved), describe(type));
          QCOMPARE(tally.missing > 0, !some_frames_whole);
          QVERIFY(tally.partial > 0);
        }
      }
    }
  }

  void clipped_samples_are_counted() {
    std::array frames{constant_image({7, 5, 1, SampleType::f32}, 127.5),
                      constant_image({7, 5, 1, SampleType::f32}, 127.5)};
    set_sample(frames[0], 0, 0, 0, 128);     // 255.5 rounds to 256.
    set_sample(frames[0], 6, 4, 0, -128.5);  // −1.
    set_sample(frames[0], 3, 3, 0, -128);    // −0.5 rounds to 0, which fits.
    Tally<std::int64_t> tally;
    const Image result = stacked(backend(), frames, StackMethod::sum, SampleType::u8, {}, &tally);
    QCOMPARE(tally.clipped, 2);
    QCOMPARE(result.at(0, 0), 255);
    QCOMPARE(result.at(6, 4), 0);
  }

  void any_memory_budget_gives_the_same_bits() {
    for (const SampleType type : kAllTypes) {
      std::vector<Image> frames = random_frames({131, 47, 3, type}, 9, 3);
      for (const bool holes : {false, true}) {
        for (int i = 0; holes && i < 9; ++i) punch_holes(frames[i], 0.7, i);
        const Image expected = reference_stack(frames, StackMethod::mean, SampleType::u16);
        for (const std::int64_t budget : {20 << 10, 200 << 10, 450 << 10}) {
          COMPARE_IMAGES_IN(stacked(*backend_within(budget), frames, StackMethod::mean, SampleType::u16),
                            expected, describe(type) + " in " + describe_bytes(budget));
        }
      }
    }
  }

  void a_frame_of_another_shape_is_refused() {
    const auto stacker = backend().start_stack({8, 8, 1, SampleType::u16}, 2);
    QVERIFY_THROWS_EXCEPTION(std::logic_error, stacker->add(constant_image({9, 8, 1, SampleType::u16}, 1)));
  }
};

CAIRN_SUITE(StackTest, QCoreApplication)
#include "stack_test.moc"
