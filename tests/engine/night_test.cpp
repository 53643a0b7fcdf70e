#include "core/engine/live_stack.hpp"
#include "core/platform/counters.hpp"
#include "tests/engine/night_files.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr int kNightFrames = 12;
constexpr std::int64_t kNightFrameBytes = std::int64_t{240} * 180 * 2;

/// While it lasts, no scratch file can be made.
class WithoutScratch {
 public:
  WithoutScratch() { qputenv("TMPDIR", "/dev/null/none"); }
  WithoutScratch(const WithoutScratch&) = delete;
  WithoutScratch& operator=(const WithoutScratch&) = delete;
  ~WithoutScratch() { before_.isNull() ? qunsetenv("TMPDIR") : qputenv("TMPDIR", before_); }

 private:
  QByteArray before_ = qgetenv("TMPDIR");
};

}  // namespace

/// Frames stay as they were stored, and are prepared tile by tile.
class NightTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;
  Recipe plain_;
  Recipe compressed_;
  std::shared_ptr<const Image> expected_;
  Report report_;

  std::shared_ptr<const Image> stack(const Recipe& recipe, DevicePool& devices, const char* device = "cpu") {
    return stack_in_float(recipe, {devices, {device}}, report_);
  }

 private slots:
  void initTestCase() {
    plain_ = write_night(folder_.path(), kNightFrames, ".tif");
    compressed_ = write_night(folder_.path(), kNightFrames, ".png");
    DevicePool devices(nullptr);
    expected_ = stack(plain_, devices);
    QCOMPARE(std::ranges::count_if(report_.frames, &FrameReport::used), kNightFrames);
  }

  void uncompressed_frames_need_no_scratch_in_any_memory() {
    const WithoutScratch no_scratch;
    DevicePool devices(nullptr, {2 * kNightFrameBytes});
    COMPARE_IMAGES(*stack(plain_, devices), *expected_);
  }

  void compressed_frames_are_decoded_once_and_kept_at_their_depth() {
    for (const bool spills : {false, true}) {
      std::optional<WithoutScratch> no_scratch;
      if (!spills) no_scratch.emplace();
      // As floats in colour, the frames would take 72 times their own size.
      DevicePool devices(nullptr, {(spills ? 6 : 48) * kNightFrameBytes});
      const std::int64_t before = platform::counters().decodes;
      COMPARE_IMAGES(*stack(compressed_, devices), *expected_);
      // The masters too, and the first light to see how they lie.
      QCOMPARE(platform::counters().decodes - before, kNightFrames + 3);
    }
  }

  void a_want_of_scratch_space_is_told_before_aligning() {
    const WithoutScratch no_scratch;
    DevicePool devices(nullptr, {6 * kNightFrameBytes});
    QVERIFY_THROWS_EXCEPTION(Error, stack(compressed_, devices));
    QVERIFY(!report_.seconds.contains("align"));
  }

  void a_look_and_its_stack_measure_each_frame_once() {
    DevicePool devices(nullptr);
    LiveStack live;
    Recipe recipe = compressed_;
    const std::int64_t before = platform::counters().decodes;
    live.look(recipe, {devices},
              [&](const SceneReading& reading) { apply_scene(recipe, reading.scene, reading); });
    QCOMPARE(recipe.scene, Scene::night_sky);
    const std::int64_t sketches = platform::counters().sketches;
    const LiveResult result = live.stack(recipe, {devices}, report_);
    QCOMPARE(platform::counters().sketches - sketches, 0);
    QCOMPARE(platform::counters().decodes - before, kNightFrames + 3);
    COMPARE_IMAGES(*result.image, *stack_for_viewing(recipe, {devices}, report_));
  }

  void frames_that_join_an_unmoved_one_are_not_rounded() {
    DevicePool devices(nullptr);
    LiveStack live;
    Recipe recipe{
        .inputs = plain_.inputs, .align = Alignment::stars, .reference = FrameKey{plain_.inputs[0].path}};
    for (const bool all : {false, true}) {
      for (Input& input : std::span(recipe.inputs).subspan(1)) input.ticked = all;
      COMPARE_IMAGES(*live.stack(recipe, {devices}, report_).image,
                     *stack_for_viewing(recipe, {devices}, report_));
    }
  }

  void a_frame_crosses_the_bus_once() {
    DevicePool devices(test_gpu_driver({real_gpu_wanted()}));
    devices.select({"cuda"}, {});
    const std::int64_t before = platform::counters().bytes_uploaded;
    COMPARE_IMAGES(*stack(plain_, devices, "cuda"), *expected_);
    // Each master is float. The rest is tables.
    QCOMPARE_LT(platform::counters().bytes_uploaded - before, (kNightFrames + 2 * 2 + 1) * kNightFrameBytes);
  }

  void a_night_that_does_not_fit_on_the_card_streams() {
    const WithoutScratch no_scratch;
    DevicePool devices(test_gpu_driver({real_gpu_wanted()}), {0, kNightFrames * kNightFrameBytes});
    COMPARE_IMAGES(*stack(plain_, devices, "cuda"), *expected_);
    QCOMPARE(report_.device, "cuda:0");
  }

  void only_the_best_of_a_long_video_are_aligned_unless_all_are_measured() {
    const Frames skies = sky_frames(3, {.drift = 2});
    save_frames(folder_ / "video.tif", {1, 210},
                [&](std::int64_t page) {
                  auto frame = std::make_shared<Image>(skies[page % 3].clone());
                  set_sample(*frame, page % 240, 3, 0, 900);
                  return frame;
                },
                {}, {}, {});
    Recipe recipe{.inputs = {{folder_ / "video.tif"}}, .align = Alignment::stars, .keep_best = 10};
    DevicePool devices(nullptr);
    const auto aligned = [&] {
      return std::ranges::count_if(report_.frames,
                                   [](const FrameReport& frame) { return frame.transform.has_value(); });
    };
    const auto quick = stack(recipe, devices);
    QCOMPARE(aligned(), 21);
    recipe.measure_quality = true;
    COMPARE_IMAGES(*stack(recipe, devices), *quick);
    QCOMPARE(aligned(), 210);
  }
};

CAIRN_SUITE(NightTest, QCoreApplication)
#include "night_test.moc"
