#include "core/cpu/cpu_backend.hpp"
#include "core/ops/focus_merger.hpp"
#include "core/ops/host_planes.hpp"
#include "tests/backend/backend_test.hpp"
#include "tests/support/bracket.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

struct Merge {
  Image image;
  Image depth;
};

Merge merged(Backend& backend, std::span<const Image> frames, const Shape& shape, const FocusInput& input) {
  const auto merger = backend.start_focus({shape, bounds(shape)});
  for (const Image& frame : frames) merger->add(frame, input, {});
  return {merger->finish({}), merger->depth_map({})};
}

Merge merged(Backend& backend, std::span<const Image> frames) {
  return merged(backend, frames, frames.front().shape(), {});
}

Image sum_of(double first, const Image& one, double second, const Image& other) {
  return painted(one.shape(),
                 [&](int x, int y, int) { return first * one.at(x, y) + second * other.at(x, y); });
}

/// The mean of an image under the 1 4 6 4 1 kernel. Spread out by 2, every other sample of it is absent.
double binomial_mean(const Image& image, int x, int y, int spread) {
  constexpr std::array kKernel{1, 4, 6, 4, 1};
  double sum = 0;
  double weights = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      if ((x + dx) % spread != 0 || (y + dy) % spread != 0) continue;
      weights += kKernel.at(dx + 2) * kKernel.at(dy + 2);
      sum += kKernel.at(dx + 2) * kKernel.at(dy + 2) *
             image.at(std::clamp<int>((x + dx) / spread, 0, int(image.width()) - 1),
                      std::clamp<int>((y + dy) / spread, 0, int(image.height()) - 1));
    }
  }
  return sum / weights;
}

Image halved(const Image& image) {
  return painted({(image.width() + 1) / 2, (image.height() + 1) / 2, 1, SampleType::f32},
                 [&](int x, int y, int) { return binomial_mean(image, 2 * x, 2 * y, 1); });
}

Image doubled(const Image& image, const Image& like) {
  return painted(like.shape(), [&](int x, int y, int) { return binomial_mean(image, x, y, 2); });
}

/// docs/focus.md taken literally, with all frames at hand, for one channel with nothing missing.
Image reference_merge(std::span<const Image> frames) {
  constexpr int kLevels = 7;
  std::vector<std::array<Image, kLevels>> details(frames.size());
  std::vector<std::array<Image, kLevels>> scores(frames.size());
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    auto& detail = details[frame];
    auto& score = scores[frame];
    detail[0] = frames[frame].clone();
    score[0] = constant_image(detail[0].shape(), 0);
    for (int level = 0; level + 1 < kLevels; ++level) {
      detail[level + 1] = halved(detail[level]);
      detail[level] = sum_of(1, detail[level], -1, doubled(detail[level + 1], detail[level]));
      const Image squares = painted(detail[level].shape(),
                                    [&](int x, int y, int) { return std::pow(detail[level].at(x, y), 2); });
      score[level] = sum_of(1, score[level], std::array{1.0, 0.4, 0.1, 0.0}.at(std::min(level, 3)), squares);
      score[level + 1] = halved(score[level]);
    }
    for (int level = kLevels - 2; level >= 0; --level) {
      const double wide = std::array{1.0, 0.5, 0.33}.at(std::min(level, 2));
      score[level] = sum_of(1 - wide, score[level], wide, doubled(score[level + 1], score[level]));
    }
  }
  Image result;
  for (int level = kLevels - 1; level >= 0; --level) {
    const Image mean = painted(details[0][level].shape(), [&](int x, int y, int) {
      double sum = 0;
      double weights = 0;
      for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        const double weight = std::pow(scores[frame][level].at(x, y), level == 0 ? 4 : 8);
        sum += weight * details[frame][level].at(x, y);
        weights += weight;
      }
      return sum / weights;
    });
    result = level == kLevels - 1 ? mean.clone() : sum_of(1, mean, 1, doubled(result, mean));
  }
  return painted(result.shape(), [&](int x, int y, int) {
    const auto [low, high] =
        std::ranges::minmax_element(frames, {}, [&](const Image& frame) { return frame.at(x, y); });
    return std::clamp(result.at(x, y), low->at(x, y), high->at(x, y));
  });
}

std::vector<Image> random_frames(const Shape& shape, int count, double holes) {
  std::vector<Image> frames(count);
  for (int i = 0; i < count; ++i) {
    frames[i] = random_image(shape, i);
    if (i % 2 == 0 && holes > 0) punch_holes(frames[i], holes, i);
  }
  return frames;
}

}  // namespace

class FocusTest : public BackendTest {
  Q_OBJECT

 private slots:
  void it_matches_a_plain_reference() {
    const std::vector<Image> frames = stair_bracket(textured_scene(101, 70, 1, 1), 4, 2, 2);
    QCOMPARE_LT(rms_error(merged(backend(), frames).image, reference_merge(frames)), 1e-4);
  }

  void each_step_of_a_staircase_comes_from_its_frame() {
    const Image scene = textured_scene(250, 70, 3, 3);
    const Merge merge = merged(backend(), stair_bracket(scene, 5, 1, 4));
    QCOMPARE_GT(rms_error(defocused(scene, 1.3), scene), 8);
    QCOMPARE_LT(rms_error(merge.image, scene), 1.8);
    for (int x = 0; x < 250; ++x) {
      for (int y = 0; y < 70 && x % 50 > 5 && x % 50 < 44; ++y)
        QCOMPARE(merge.depth.at(x, y), stair_at(x, 250, 5));
    }
  }

  void a_bright_subject_on_black_gets_no_halo() {
    const auto distance = [](int x, int y) { return std::hypot(x - 80, y - 80); };
    const Image scene = painted({160, 160, 1, SampleType::f32},
                                [&](int x, int y, int) { return distance(x, y) < 25 ? 240 : 0; });
    const std::array frames{defocused(scene, 4), scene.clone(), defocused(scene, 4), defocused(scene, 12)};
    const Image result = merged(backend(), frames).image;
    for (int i = 0; i < 160 * 160; ++i)
      QCOMPARE_LT(std::abs(result.at(i % 160, i / 160) - scene.at(i % 160, i / 160)), 1);
  }

  void where_nothing_is_sharp_the_noise_falls() {
    const Image scene = constant_image({100, 80, 1, SampleType::f32}, 100);
    QCOMPARE_LT(rms_error(merged(backend(), stair_bracket(scene, 2, 4, 5)).image, scene), 4 * 0.95);
    QCOMPARE_LT(rms_error(merged(backend(), stair_bracket(scene, 9, 4, 6)).image, scene), 4 * 0.65);
  }

  void equal_frames_come_back_exactly_at_any_size() {
    for (const auto& [width, height] : {std::pair(1, 1), std::pair(2, 65), std::pair(129, 3)}) {
      for (const SampleType type : kAllTypes) {
        const Image frame = random_image({width, height, 2, type}, 7);
        const Image in_float = painted({width, height, 2, SampleType::f32},
                                       [&](int x, int y, int c) { return frame.at(x, y, c); });
        COMPARE_IMAGES(merged(backend(), std::array{frame.clone(), frame.clone(), frame.clone()}).image,
                       in_float);
      }
    }
    const Image black = constant_image({40, 30, 1, SampleType::f32}, 0);
    COMPARE_IMAGES(merged(backend(), std::array{black.clone(), black.clone()}).image, black);
  }

  void missing_samples_take_no_part_and_leave_no_seam() {
    const Image scene = textured_scene(150, 90, 1, 8);
    std::vector<Image> frames = stair_bracket(scene, 3, 0.5, 9);
    const Image whole = merged(backend(), frames).image;
    // Each frame loses a part that is blurred in it, and all lose one pixel.
    for (int y = 0; y < 90; ++y) {
      for (int x = 0; x < 30; ++x) set_sample(frames[2], x, y, 0, NAN);
      for (int x = 125; x < 150; ++x) set_sample(frames[0], x, y, 0, x % 2 == 0 ? NAN : INFINITY);
    }
    for (Image& frame : frames) set_sample(frame, 70, 40, 0, NAN);
    Merge merge = merged(backend(), frames);
    QVERIFY(std::isnan(merge.image.at(70, 40)) && std::isnan(merge.depth.at(70, 40)));
    set_sample(merge.image, 70, 40, 0, whole.at(70, 40));
    QCOMPARE_LT(rms_error(merge.image, whole), 0.5);
  }

  void gains_apply_and_a_ceiling_hides_samples() {
    const std::array frames{
        painted({3, 1, 2, SampleType::u8}, [](int x, int, int channel) { return 100 * x + channel; })};
    const Image result =
        merged(backend(), frames, {3, 1, 1, SampleType::u8}, {0, 0, 1, {7, 0.5F}, 200}).image;
    QCOMPARE(result.at(1, 0), 50.5);
    QVERIFY(std::isnan(result.at(2, 0)));
  }

  void the_bits_are_the_same_everywhere_and_in_any_memory() {
    const std::string simd = backend().info().simd;
    for (const SampleType type : kAllTypes) {
      std::vector<Image> frames = random_frames({131, 67, 2, type}, 3, 0.05);
      for (std::size_t i = 0; i < frames.size() && type == SampleType::f32; ++i) {
        for (float& sample : frames[i].plane<float>(1))
          sample *= 1e-38F;  // Denormal numbers must be kept alike.
      }
      // On the CPU this ties each instruction set to the best one.
      if (!is_gpu()) use_simd_target(simd_targets().front());
      const Merge expected = merged(*make_cpu_backend(), frames);
      if (!is_gpu()) use_simd_target(simd);
      for (const std::int64_t budget : {0, 100'000}) {
        const Merge merge = merged(*backend_within(budget), frames);
        COMPARE_IMAGES_IN(merge.image, expected.image, describe(type));
        COMPARE_IMAGES_IN(merge.depth, expected.depth, describe(type));
      }
    }
  }

  void a_tile_with_its_margins_gives_the_bits_of_the_whole() {
    constexpr int kStart = FocusMerger::kGrid;
    constexpr int kLength = 2 * FocusMerger::kMargin + FocusMerger::kGrid;
    std::vector<Image> frames = random_frames({kLength + 2 * kStart, 5, 1, SampleType::f32}, 3, 0);
    // What the tile cannot see would swamp any sum that it reached.
    for (int x = 0; x < kStart; ++x) {
      for (const int first : {0, kStart + kLength}) set_sample(frames[1], first + x, 2, 0, 1e15 * (x % 3));
    }
    const Image whole = merged(backend(), frames).image;
    const Image tile = merged(backend(), frames, {kLength, 5, 1, SampleType::f32}, {kStart, 0}).image;
    for (int x = FocusMerger::kMargin; x < kLength - FocusMerger::kMargin; ++x) {
      for (int y = 0; y < 5; ++y) QVERIFY(tile.at(x, y) == whole.at(kStart + x, y));
    }
  }

  void a_tile_with_outlines_needs_only_narrow_margins() {
    constexpr int kStart = 3 * FocusMerger::kOutlineGrid;
    constexpr int kMargin = FocusMerger::kOutlineMargin;
    constexpr int kLength = 2 * kMargin + 2 * FocusMerger::kOutlineGrid;
    for (const bool upright : {false, true}) {
      const auto shape_of = [&](int length) {
        return Shape{upright ? 21 : length, upright ? length : 21, 3, SampleType::f32};
      };
      const auto at = [&](const Image& image, int along, int aside, int channel) {
        return upright ? image.at(aside, along, channel) : image.at(along, aside, channel);
      };
      const Shape all = shape_of(kStart + kLength + 75);
      const std::vector<Image> frames = random_frames(all, 3, 0);
      const Merge whole = merged(backend(), frames);
      for (const std::int64_t budget : {0, 100'000}) {
        const auto limited = backend_within(budget);
        FocusInput input{upright ? 0 : kStart, upright ? kStart : 0};
        const Rect around{-input.x, -input.y, bounds(all).width, bounds(all).height};
        const auto merger = limited->start_focus({shape_of(kLength), around});
        for (const Image& frame : frames) {
          const Image outline = limited->start_focus({all, bounds(all)})->outline(frame, {}, {});
          input.outline = &outline;
          merger->add(frame, input, {});
        }
        const Merge tile{merger->finish({}), merger->depth_map({})};
        for (int along = kMargin; along < kLength - kMargin; ++along) {
          for (int aside = 0; aside < 21; ++aside) {
            QCOMPARE(at(tile.depth, along, aside, 0), at(whole.depth, kStart + along, aside, 0));
            for (int channel = 0; channel < 3; ++channel)
              QVERIFY(at(tile.image, along, aside, channel) ==
                      at(whole.image, kStart + along, aside, channel));
          }
        }
      }
    }
  }

  void frames_take_no_more_memory_and_can_be_cancelled() {
    const Image frame = random_image({40, 30, 3, SampleType::u16}, 10);
    const auto merger = backend().start_focus({frame.shape(), bounds(frame.shape())});
    const std::int64_t allocations = setup().faults->allocations;
    for (int i = 0; i < 10; ++i) merger->add(frame, {}, {});
    QCOMPARE(setup().faults->allocations.load(), allocations);
    std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, merger->add(frame, {}, stop.get_token()));
  }
};

CAIRN_SUITE(FocusTest, QCoreApplication)
#include "focus_test.moc"
