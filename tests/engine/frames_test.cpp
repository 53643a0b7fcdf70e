// How a job comes by its frames.

#include <tbb/parallel_for.h>

#include <future>

#include "core/engine/recipe_file.hpp"
#include "core/runtime/workers.hpp"
#include "core/stack/depth.hpp"
#include "tests/engine/painted_job.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/scenes.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

class FramesTest : public QObject {
  Q_OBJECT

 private slots:
  void raw_frames_all_take_the_references_orientation() {
    const ScratchFolder folder;
    DevicePool devices(nullptr);
    const auto stack = [&](const std::array<int, 3>& orientations, std::optional<int> reference) {
      Recipe recipe;
      for (int i = 0; i < 3; ++i) {
        recipe.inputs.push_back({folder / (std::to_string(i) + ".dng")});
        write_dng(recipe.inputs.back().path, random_image({48, 32, 1, u16}, i),
                  {.orientation = orientations[i]});
      }
      if (reference) recipe.reference = FrameKey{recipe.inputs[*reference].path};
      Report report;
      return stack_in_float(recipe, {devices}, report);
    };
    COMPARE_IMAGES(*stack({1, 6, 8}, {}), *stack({1, 1, 1}, {}));
    COMPARE_IMAGES(*stack({6, 1, 3}, {}), *stack({6, 6, 6}, {}));
    COMPARE_IMAGES(*stack({1, 1, 8}, 2), *stack({8, 8, 8}, {}));
    QCOMPARE(stack({1, 1, 8}, 2)->width(), 32);
  }

  void transforms_do_not_outlive_the_way_that_raw_frames_lie() {
    const ScratchFolder folder;
    DevicePool devices(nullptr);
    Recipe recipe{.inputs = {}, .edits = {}, .align = Alignment::stars};
    for (const Image& sky : sky_frames(4, {.drift = 4})) {
      Image sensor({sky.width(), sky.height(), 1, u16});
      for (std::int64_t y = 0; y < sky.height(); ++y) {
        for (std::int64_t x = 0; x < sky.width(); ++x)
          set_sample(sensor, x, y, 0, kDngBlack + std::floor(sky.at(x, y, 0) / full_scale(sky) * 8000));
      }
      recipe.inputs.push_back({folder / (std::to_string(recipe.inputs.size()) + ".dng")});
      write_dng(recipe.inputs.back().path, sensor, {.orientation = recipe.inputs.size() == 1 ? 6 : 1});
    }
    Report report;
    stack_in_float(recipe, {devices}, report);
    const Findings on_their_side = report.findings;
    recipe.inputs.front().ticked = false;
    const auto fresh = stack_in_float(recipe, {devices}, report);
    recipe.findings = on_their_side;
    COMPARE_IMAGES(*stack_in_float(recipe, {devices}, report), *fresh);
    QCOMPARE(recipe_from_text(recipe_to_text({recipe}, folder / "a.cairn"), folder / "a.cairn")
                 .recipe.findings.orientation,
             6);
  }

  void a_failing_piece_of_work_cuts_no_other_short() {
    DevicePool devices(nullptr, {.threads = 2});
    if (devices.resources().threads < 2) QSKIP("This needs two cores");
    std::promise<void> failing;
    std::atomic<int> counted = 0;
    const auto work = [&](std::size_t piece) -> std::function<void()> {
      if (piece == 1) {
        failing.set_value();
        throw std::bad_alloc();
      }
      failing.get_future().wait_for(std::chrono::seconds(5));
      QTest::qSleep(20);
      return [&] { tbb::parallel_for(0, 100, [&](int /*index*/) { ++counted; }); };
    };
    QVERIFY_THROWS_EXCEPTION(std::bad_alloc, Workers{2}.in_order(2, 2, work));
    QCOMPARE(counted.load(), 100);
  }

  void developing_and_converting_can_be_cancelled() {
    const std::stop_source source;
    source.request_stop();
    const Image frame = random_image(kGrey16, 1);
    QVERIFY_THROWS_EXCEPTION(Cancelled, develop(frame.clone(), Debayer::rggb, {}, source.get_token()));
    QVERIFY_THROWS_EXCEPTION(Cancelled, convert_depth(frame, {}, source.get_token()));
  }
};

CAIRN_SUITE(FramesTest, QCoreApplication)
#include "frames_test.moc"
