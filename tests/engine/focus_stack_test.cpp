#include <random>

#include "core/engine/pipeline.hpp"
#include "core/ops/focus_merger.hpp"
#include "core/ops/host_planes.hpp"
#include "core/output/maps.hpp"
#include "core/stack/focus.hpp"
#include "core/stack/focus_tiles.hpp"
#include "tests/support/bracket.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

Image exposed(const Image& frame, double gain, SampleType type) {
  return painted({frame.width(), frame.height(), frame.channels(), type},
                 [&](int x, int y, int channel) { return gain * frame.at(x, y, channel); });
}

struct BracketFiles {
  void add(const Image& frame) {
    recipe.inputs.push_back({folder / (std::to_string(recipe.inputs.size()) + ".tif")});
    save_image(recipe.inputs.back().path, frame);
  }

  FocusResult merge(const Resources& resources = {}, std::size_t refused = 999) {
    DevicePool devices(nullptr, resources);
    JobContext context{devices};
    progress_total = 0;
    context.progress = [&](Stage stage, std::int64_t /*done*/, std::int64_t total) {
      if (stage == Stage::stacking) progress_total = total;
    };
    FocusResult result;
    run_once(recipe, context, report, [&](Pipeline& pipeline) {
      const Plan& plan = pipeline.plan(0);
      Loader& loader = pipeline.loader();
      offered = 0;
      const Bracket frames{
          plan.frames,
          [&](auto some, const Budget& budget, const auto& use) {
            loader.stream(plan, some, devices.cpu(), budget, use);
          },
          [&](const Frame& /*frame*/, const Image& /*image*/) { return offered++ != refused; },
          [](const Frame& /*frame*/, const Image& image) { return full_scale(image); }};
      result =
          merge_focus(frames, plan, loader.leader.separate_channels, true, devices.cpu(), pipeline.runtime);
    });
    return result;
  }

  ScratchFolder folder;
  Recipe recipe;
  Report report;
  std::size_t offered = 0;
  std::int64_t progress_total = 0;
};

/// The largest error in the mean of a band of 10 columns.
double worst_band(const Image& image, const Image& truth) {
  double worst = 0;
  for (int left = 0; left + 10 <= truth.width(); left += 10) {
    double sum = 0;
    for (int i = 0; i < 10 * truth.height(); ++i)
      sum += image.at(left + i % 10, i / 10) - truth.at(left + i % 10, i / 10);
    worst = std::max(worst, std::abs(sum) / double(10 * truth.height()));
  }
  return worst;
}

}  // namespace

class FocusStackTest : public QObject {
  Q_OBJECT

 private slots:
  void flicker_leaves_no_bands_whichever_frame_has_it() {
    const Image scene = textured_scene(250, 160, 3, 1);
    const std::vector<Image> frames = stair_bracket(scene, 5, 1, 2);
    for (const std::size_t odd : {0, 2}) {
      for (const double gain : {2.0, 0.5, 1.04}) {
        BracketFiles bracket;
        for (std::size_t i = 0; i < frames.size(); ++i)
          bracket.add(exposed(frames[i], i == odd ? gain : 1, SampleType::f32));
        const Image merged = bracket.merge().merged;
        QCOMPARE_LT(worst_band(merged, scene), 0.5);
        QCOMPARE_LT(rms_error(merged, scene), 2);
      }
    }
  }

  void a_bright_frames_lost_highlights_come_from_the_others() {
    const Image scene = textured_scene(250, 160, 1, 3);
    const std::vector<Image> frames = stair_bracket(scene, 5, 1, 4);
    for (const std::size_t odd : {0, 2}) {
      BracketFiles bracket;
      for (std::size_t i = 0; i < frames.size(); ++i)
        bracket.add(exposed(frames[i], i == odd ? 2 : 1, SampleType::u8));
      QCOMPARE_LT(worst_band(bracket.merge().merged, scene), 2);
      QCOMPARE(bracket.offered, frames.size());
    }
  }

  void a_specimen_that_brightens_through_its_slices_keeps_its_values() {
    const Image cell = textured_scene(120, 120, 1, 5);
    const auto slice = [&](double brightness) {
      const Image grain = defocused(cell, 4 * (1 - brightness));
      return painted({120, 120, 1, SampleType::u8},
                     [&](int x, int y, int) { return x < 70 ? brightness * grain.at(x, y) : 0; });
    };
    BracketFiles bracket;
    for (const double brightness : {0.3, 0.5, 0.75, 1.0, 0.8, 0.55, 0.35}) bracket.add(slice(brightness));
    QCOMPARE_LT(rms_error(bracket.merge().merged, slice(1)), 0.5);
  }

  void stains_are_merged_each_by_itself() {
    const Image scene = textured_scene(60, 50, 2, 6);
    const Image blurred = defocused(scene, 2);
    BracketFiles bracket;
    for (const int sharp : {1, 0}) {
      Image frame = painted(scene.shape(),
                            [&](int x, int y, int c) { return (c == sharp ? scene : blurred).at(x, y, c); });
      frame.metadata.separate_channels = true;
      bracket.add(frame);
    }
    const FocusResult result = bracket.merge();
    QCOMPARE_LT(rms_error(result.merged, scene), 0.1);
    COMPARE_IMAGES(result.depth_map,
                   painted(scene.shape(), [](int, int, int channel) { return 1 - channel; }));
  }

  void tiles_give_the_same_bits_in_less_memory() {
    for (const auto& [width, height] : {std::pair(1500, 40), std::pair(40, 1500)}) {
      BracketFiles bracket;
      double gain = 1.6;
      for (const Image& frame : stair_bracket(textured_scene(width, height, 1, 7), 4, 1, 8))
        bracket.add(exposed(frame, std::exchange(gain, 1), SampleType::u8));
      const FocusResult whole = bracket.merge({}, 1);
      const FocusResult tiled = bracket.merge({3 << 20}, 1);
      QCOMPARE(std::ranges::max(tiled.depth_map.samples<float>()), 2);
      QCOMPARE(bracket.offered, 4);
      QCOMPARE_GE(bracket.progress_total, 2 * 3);
      QVERIFY(bracket.report.warnings.empty());
      COMPARE_IMAGES(tiled.merged, whole.merged);
      COMPARE_IMAGES(tiled.depth_map, whole.depth_map);
    }
  }

  void tiles_with_outlines_give_the_same_bits() {
    constexpr std::int64_t kBudget = 16 << 20;
    const Shape shape{701, 533, 1, SampleType::u8};
    const FocusTiling tiling = choose_focus_tiles({shape, 1, true, false, 3}, kBudget);
    QVERIFY(tiling.outlined);
    BracketFiles bracket;
    double gain = 1.6;
    for (const Image& frame : stair_bracket(textured_scene(701, 533, 1, 7), 4, 1, 8))
      bracket.add(exposed(frame, std::exchange(gain, 1), SampleType::u8));
    const FocusResult whole = bracket.merge({}, 1);
    for (const std::int64_t budget : {kBudget, kBudget * 2 / 3}) {
      const FocusResult tiled = bracket.merge({budget}, 1);
      QVERIFY(bracket.report.warnings.empty());
      COMPARE_IMAGES(tiled.merged, whole.merged);
      COMPARE_IMAGES(tiled.depth_map, whole.depth_map);
    }
  }

  void tiles_cover_the_image_once_and_keep_their_margins() {
    std::mt19937 random(5);
    const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
    std::array<int, 2> tiled_by_kind{};
    for (int trial = 0; trial < 300; ++trial) {
      const Shape shape{up_to(7000), up_to(5000), 3, SampleType::u16};
      const Rect all = bounds(shape);
      const FocusTiling tiling =
          choose_focus_tiles({shape, 3, false, trial % 2 == 0, up_to(300)}, shape.pixels() * up_to(120));
      const int grid = tiling.outlined ? FocusMerger::kOutlineGrid : FocusMerger::kGrid;
      const int margin = tiling.outlined ? FocusMerger::kOutlineMargin : FocusMerger::kMargin;
      tiled_by_kind.at(tiling.outlined ? 1 : 0) += tiling.tiles.size() > 1 ? 1 : 0;
      QVERIFY(!tiling.outlined || tiling.tiles.size() > 1);
      std::int64_t covered = 0;
      for (const auto& [window, core] : tiling.tiles) {
        QVERIFY(all.contains(window) && window.contains(core.grown(margin).clipped(all)));
        QVERIFY(window.x % grid == 0 && window.y % grid == 0 && core.x % grid == 0 && core.y % grid == 0);
        QCOMPARE(window.pixels(), tiling.tiles.front().window.pixels());
        for (const FocusTile& other : tiling.tiles) covered += core.clipped(other.core).pixels();
      }
      QCOMPARE(covered, all.pixels());
    }
    QVERIFY(tiled_by_kind[0] > 20 && tiled_by_kind[1] > 20);
  }

  void a_depth_map_is_numbers_or_a_ramp_as_its_format_suits() {
    const Image map = painted({4, 1, 1, SampleType::f32}, [](int x, int, int) { return x == 3 ? NAN : x; });
    const Image numbers = depth_map_to_save(map, 3, "depth.tif");
    const Image ramp = depth_map_to_save(map, 3, "depth.png");
    QCOMPARE(numbers.at(2, 0), 2);
    QCOMPARE(numbers.alpha<std::uint16_t>()[3], 0);
    QCOMPARE(ramp.at(1, 0), 128);
    QCOMPARE(ramp.at(2, 0), 255);
  }
};

CAIRN_SUITE(FocusStackTest, QCoreApplication)
#include "focus_stack_test.moc"
