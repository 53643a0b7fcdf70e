#include <bit>

#include "tests/engine/gpu_fault_sweep.hpp"
#include "tests/engine/night_files.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

class GpuFaultsTest : public QObject {
  Q_OBJECT

  GpuSetup card_;
  UserFiles files_;
  ScratchFolder folder_;
  Recipe recipe_;
  Image expected_;
  Report report_;

  Image stack(GpuRig& rig, const DeviceChoice& choice) {
    const Output output{folder_ / "out.tif"};
    std::filesystem::remove(output.path);
    save_stack(recipe_, output, rig.context(choice), report_);
    return load(output.path);
  }

  static bool is_exhaustive() { return qEnvironmentVariableIsSet("CAIRN_TEST_EVERY_CALL"); }

  /// How far a sweep moves on each time.
  int stride(int plain) const {
    if (is_exhaustive()) return 1;
#ifdef CAIRN_SANITIZED
    return 4 * plain + 1;
#else
    return card_.real ? 6 * plain + 1 : plain;
#endif
  }

  void sweep(std::vector<UserAction> actions, std::int64_t memory = 4 << 20, int step = 1) const {
    GpuSetup card = card_;
    card.memory = memory;
    const FaultSweep faults(card, files_, std::move(actions));
    const std::int64_t calls = faults.run_undisturbed();
    QCOMPARE_GT(calls, 20);
    qInfo() << calls << "device calls";
    for (std::int64_t call = 1; call <= calls; call += stride(step)) {
      for (const bool sticky : {false, true}) {
        for (const bool fall_back : {false, true}) {
          // Each call meets both faults and both choices, but only on request in all four pairings.
          if (!is_exhaustive() && fall_back != (sticky == (call % 2 == 0))) continue;
          try {
            faults.run_failing(call, sticky, fall_back);
          } catch (const std::exception& error) {
            QFAIL(qPrintable(QString::asprintf("Call %d, sticky %d, fallback %d: %s", int(call), int(sticky),
                                               int(fall_back), error.what())));
          }
        }
      }
    }
  }

 private slots:
  void initTestCase() {
    // The fake device runs a block's threads in turn, so small blocks are quicker.
    card_ = {real_gpu_wanted(), 32};
    recipe_ = files_.frames(3, {50, 40, 3, SampleType::u16}, ".tif", StackMethod::mean);
    recipe_.edits = {Grey{}, Morph{MorphOp::erode, Footprint::disc, 5}};
    std::vector<Image> frames(3);
    std::ranges::transform(recipe_.inputs, frames.begin(),
                           [](const Input& input) { return load(input.path); });
    expected_ = reference_edits(reference_stack(frames, StackMethod::mean, SampleType::u16), recipe_.edits);
  }

  void a_healthy_gpu_does_the_job() {
    GpuRig rig(card_, GpuRig::State::closed);
    COMPARE_IMAGES(stack(rig, {"cuda:0"}), expected_);
    QCOMPARE(report_.device, "cuda:0");
    QVERIFY(rig.told.empty());
  }

  void a_small_job_does_not_start_the_gpu() {
    GpuRig rig(card_, GpuRig::State::closed);
    COMPARE_IMAGES(stack(rig, {"auto"}), expected_);
    QCOMPARE(report_.device, "cpu");
    QCOMPARE(rig.faults().calls.load(), 0);
  }

  void a_failed_launch_is_told_and_the_next_job_works() {
    GpuRig rig(card_);
    rig.faults().forced_threads = 6144;
    QVERIFY_THROWS_EXCEPTION(DeviceError, stack(rig, {"cuda"}));
    QVERIFY(!std::filesystem::exists(folder_ / "out.tif"));
    COMPARE_IMAGES(stack(rig, {"cuda", true}), expected_);
    QCOMPARE(report_.device, "cpu");
    QVERIFY(mentions(rig.told.at(0), "6,144 threads") && mentions(rig.told.at(0), "CPU took over"));

    rig.faults().forced_threads = 0;
    COMPARE_IMAGES(stack(rig, {"cuda"}), expected_);
  }

  void the_self_test_runs_every_kind_of_kernel() {
    GpuRig rig(card_, GpuRig::State::closed);
    rig.devices.select({"cuda"}, {});
    QCOMPARE(std::popcount(rig.faults().kinds_launched.load()), kernel_kinds());
  }

  void a_gpu_with_wrong_answers_is_never_trusted() {
    GpuRig rig(card_, GpuRig::State::closed);
    rig.faults().drop_launches = true;
    QCOMPARE(&rig.devices.select({"auto"}, rig.listener()), &rig.devices.cpu());
    QVERIFY(mentions(rig.told.at(0), "self-test"));
    rig.faults().drop_launches = false;
    QVERIFY(mentions(rig.devices.gpus().reason, "self-test"));
    QVERIFY_THROWS_EXCEPTION(DeviceError, stack(rig, {"cuda"}));
  }

  void a_missing_gpu_is_an_error_only_when_asked_for() {
    DevicePool none(nullptr);
    QCOMPARE(&none.select({"auto"}, {}), &none.cpu());
    QVERIFY_THROWS_EXCEPTION(DeviceError, none.select({"cuda"}, {}));
    QVERIFY(mentions(none.gpus().reason, "without CUDA"));
    QVERIFY_THROWS_EXCEPTION(DeviceError, GpuRig(card_).devices.select({"cuda:7"}, {}));
  }

  void any_call_of_the_start_may_fail() {
    GpuSetup card = card_;
    card.memory = 4 << 20;
    GpuRig counting(card, GpuRig::State::closed);
    counting.devices.select({"cuda"}, {});
    const std::int64_t calls = counting.faults().calls;
    qInfo() << calls << "device calls";
    // The first calls open the device. The self-test's are of the kinds that the sweeps below go through.
    for (std::int64_t call = 1; call <= calls; call += call < 8 ? 1 : stride(47)) {
      for (const bool sticky : {false, true}) {
        const auto faults = [&] {
          GpuRig rig(card, GpuRig::State::closed);
          rig.faults().sticky = sticky;
          rig.faults().failing_call = call;
          std::string message;
          try {
            rig.devices.select({"cuda"}, {});
          } catch (const DeviceError& error) {
            message = error.message();
          }
          const std::string context = " after call " + std::to_string(call) + ": " + message;
          demand(sticky ? mentions(message, "illegal") : message.empty() || mentions(message, "too little"),
                 "a wrong message" + context);
          const bool on_cpu = &rig.devices.select({"auto"}, rig.listener()) == &rig.devices.cpu();
          demand(on_cpu == sticky && rig.told.empty(), "a wrong device for the next job" + context);
          demand(rig.faults().live_allocations == 0, "a leak" + context);
          return rig.setup.faults;
        }();
        QCOMPARE(faults->live_pinned.load(), 0);
      }
    }
  }

  void any_call_of_a_streamed_stack_may_fail() {
    sweep({files_.saving(files_.frames(3, {9, 7, 3, SampleType::u16}, ".png", StackMethod::mean))});
  }

  void any_call_of_a_stack_in_bands_may_fail() {
    sweep({files_.saving(files_.frames(2, {25, 20, 1, SampleType::u8}, ".png", StackMethod::sum))}, 6 << 10);
  }

  void any_call_of_a_rejecting_stack_may_fail() {
    Recipe recipe = files_.frames(4, {9, 7, 3, SampleType::u8}, ".png", StackMethod::robust);
    recipe.rejection = {0.8, 0.8, 1};
    sweep({files_.saving(recipe)});
  }

  void any_call_of_a_stack_of_many_frames_may_fail() {
    Recipe recipe = files_.pages(33, {5, 3, 1, SampleType::u16}, StackMethod::sigma);
    recipe.rejection = {1.5, 1.5, 1};
    sweep({files_.saving(recipe)});
  }

  void any_call_of_an_aligned_stack_may_fail() {
    sweep({files_.saving(
        with_known_movement(files_.frames(2, {13, 9, 1, SampleType::u16}, ".tif", StackMethod::mean)))});
  }

  void any_call_of_a_finish_may_fail() {
    Recipe recipe = files_.pages(3, {9, 7, 1, SampleType::u8}, StackMethod::mean);
    recipe.edits = {step::Exposure{1}, Morph{MorphOp::erode, Footprint::ball, 1}, step::Rotate{10},
                    step::Sharpen{}};
    sweep({files_.saving(recipe)}, 4 << 20, 3);
  }

  void any_call_of_a_night_may_fail() {
    sweep({files_.saving(write_night(folder_.path(), 2, ".fits"))}, 4 << 20, 7);
  }

  void calls_of_a_drizzled_or_retouched_stack_may_fail() {
    Recipe recipe =
        with_known_movement(files_.frames(3, {13, 9, 1, SampleType::u16}, ".tif", StackMethod::sigma));
    recipe.drizzle = 2;
    const UserAction drizzling = files_.saving(recipe);
    recipe.drizzle = 0;
    recipe.retouches = {{recipe.inputs.back().path.filename().string(), 3, {{4, 4}}}};
    const UserAction one_stroke = restacking(recipe);
    recipe.retouches.push_back({recipe.inputs.front().path.filename().string(), 2, {{8, 3}}});
    sweep({drizzling, one_stroke, restacking(recipe)}, 4 << 20, 3);
  }

  void calls_of_a_job_of_several_passes_may_fail_data() {
    QTest::addColumn<Alignment>("alignment");
    QTest::newRow("local") << Alignment::local;
    QTest::newRow("nightscape") << Alignment::nightscape;
    QTest::newRow("comet") << Alignment::comet;
    QTest::newRow("trails") << Alignment::none;
  }

  void calls_of_a_job_of_several_passes_may_fail() {
    QFETCH(const Alignment, alignment);
    const ScratchFolder frames;
    Recipe recipe;
    for (Image& sky : sky_frames(3, {.drift = 3, .landscape = alignment == Alignment::nightscape})) {
      const std::string number = std::to_string(recipe.inputs.size());
      sky.metadata.fits = {{"DATE-OBS= '2025-03-01T22:0" + number + ":00'"}};
      save_image(recipe.inputs.emplace_back(Input{frames / (number + ".fits")}).path, sky);
    }
    recipe.align = alignment;
    if (alignment == Alignment::none) recipe.method = StackMethod::trails;
    if (alignment == Alignment::comet) recipe.comet = {60, 50, 90, 70};
    sweep({files_.saving(recipe)}, 4 << 20, alignment == Alignment::comet ? 37 : 13);
  }

  void any_call_of_a_focus_merge_may_fail() {
    sweep({files_.saving(files_.frames(2, {9, 5, 1, SampleType::u8}, ".tif", StackMethod::focus))});
  }

  void any_call_of_edits_may_fail() {
    Recipe recipe = files_.frames(1, {20, 9, 3, SampleType::u8}, ".tif", StackMethod::mean);
    recipe.edits = {Grey{}, Morph{MorphOp::tophat, Footprint::disc, 5}};
    sweep({files_.saving(recipe)});
  }

  void any_call_of_a_live_stack_may_fail() {
    Recipe recipe = files_.frames(4, {9, 7, 1, SampleType::u8}, ".jpg", StackMethod::mean);
    // Without its end marker the first frame warns, but only when it is read.
    const std::filesystem::path& first = recipe.inputs.front().path;
    std::filesystem::resize_file(first, std::filesystem::file_size(first) - 2);
    const UserAction mean = restacking(recipe);
    recipe.method = StackMethod::robust;
    const UserAction robust = restacking(recipe);
    recipe.inputs.back().ticked = false;
    sweep({mean, robust, restacking(recipe)});
  }

  void any_call_of_a_drag_may_fail() {
    const auto image = std::make_shared<const Image>(random_image({30, 14, 1, SampleType::u8}, 1));
    sweep({previewing(image, 1), previewing(image, 6), previewing(image, 9)});
  }

  void jobs_finish_while_another_program_has_most_of_the_memory() {
    if (!card_.real) QSKIP("Needs a real GPU");
    Recipe recipe = files_.frames(5, {3000, 2000, 3, SampleType::u16}, ".tif", StackMethod::robust);
    recipe.rejection = {1, 1, 2};
    recipe.edits = {Morph{MorphOp::tophat, Footprint::disc, 30}};
    std::vector<UserAction> actions{files_.saving(recipe), restacking(recipe)};
    recipe.edits.clear();
    for (const StackMethod method : {StackMethod::mean, StackMethod::focus}) {
      recipe.method = method;
      actions.push_back(files_.saving(with_known_movement(recipe)));
    }

    GpuRig rig({true}, GpuRig::State::closed);
    const auto results = [&](const DeviceChoice& choice) {
      std::vector<std::string> all;
      for (const UserAction& action : actions) {
        UserSession session;
        all.push_back(action(session, rig.context(choice)));
      }
      return all;
    };
    const std::vector<std::string> expected = results({"cpu"});
    for (const int megabytes : {200, 64, 16, 0}) {
      GpuCrowder other_program;
      const std::int64_t left = other_program.leave(std::int64_t{megabytes} << 20);
      qInfo() << describe_bytes(left).c_str() << "free";
      QCOMPARE_LT(left, (megabytes + 8) << 20);
      QVERIFY(results({"cuda", megabytes == 0}) == expected);
    }
    QVERIFY(!rig.told.empty() && mentions(rig.told.front(), "too little memory"));
    QVERIFY(results({"cuda"}) == expected);
  }
};

CAIRN_SUITE(GpuFaultsTest, QCoreApplication)
#include "gpu_faults_test.moc"
