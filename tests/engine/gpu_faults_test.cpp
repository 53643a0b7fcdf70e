#include "core/engine/job.hpp"
#include "core/engine/preview.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

/// A GPU that has passed its self-test, unless `start` is false, and a note of what the user is told.
struct Rig {
  explicit Rig(bool real, bool start = true) : setup{real}, devices(test_gpu_driver(setup)) {
    if (start) devices.select({"cuda"}, {});
    faults().calls = 0;
  }

  GpuFaults& faults() const { return *setup.faults; }
  DeviceFailed listener() {
    return [this](const Error& error) { told += QString::fromStdString(error.message()); };
  }

  GpuSetup setup;
  DevicePool devices;
  QString told;
  Report report;
};

}  // namespace

class GpuFaultsTest : public QObject {
  Q_OBJECT

  bool real_ = false;
  ScratchFolder folder_;
  Recipe recipe_;
  Image expected_;

  Image stack(Rig& rig, const DeviceChoice& choice) {
    const Output output{folder_ / "out.tif", {}, false, false, {true}};
    std::filesystem::remove(output.path);
    save_stack(recipe_, output, {rig.devices, choice, {}, {}, rig.listener()}, rig.report);
    return load(output.path);
  }

 private slots:
  void initTestCase() {
    real_ = real_gpu_wanted();
    std::vector<Image> frames;
    for (int i = 0; i < 3; ++i) {
      frames.push_back(random_image({50, 40, 3, SampleType::u16}, i));
      recipe_.inputs.push_back({folder_ / (std::to_string(i) + ".tif")});
      save_image(recipe_.inputs.back().path, frames.back());
    }
    recipe_.edits = {Grey{}, Morph{MorphOp::erode, Footprint::disc, 5}};
    expected_ = reference_edits(reference_stack(frames, StackMethod::mean, SampleType::u16), recipe_.edits);
  }

  void a_healthy_gpu_does_the_job() {
    Rig rig(real_);
    COMPARE_IMAGES(stack(rig, {"cuda:0"}), expected_);
    QCOMPARE(rig.report.device, "cuda:0");
    QCOMPARE(rig.told, "");
  }

  void a_small_job_does_not_start_the_gpu() {
    Rig rig(real_, false);
    COMPARE_IMAGES(stack(rig, {"auto"}), expected_);
    QCOMPARE(rig.report.device, "cpu");
    QCOMPARE(rig.faults().calls.load(), 0);
  }

  void a_failed_launch_is_told_and_the_next_job_works() {
    Rig rig(real_);
    rig.faults().forced_threads = 6144;
    QVERIFY_THROWS_EXCEPTION(DeviceError, stack(rig, {"cuda"}));
    QVERIFY(!std::filesystem::exists(folder_ / "out.tif"));
    COMPARE_IMAGES(stack(rig, {"cuda", true}), expected_);
    QCOMPARE(rig.report.device, "cpu");
    QVERIFY(rig.told.contains("6,144 threads") && rig.told.contains("CPU took over"));

    rig.faults().forced_threads = 0;
    COMPARE_IMAGES(stack(rig, {"cuda"}), expected_);
  }

  void a_gpu_with_wrong_answers_is_never_trusted() {
    Rig rig(real_, false);
    rig.faults().drop_launches = true;
    QCOMPARE(&rig.devices.select({"auto"}, rig.listener()), &rig.devices.cpu());
    QVERIFY(rig.told.contains("self-test"));
    rig.faults().drop_launches = false;
    QVERIFY(rig.devices.gpus().reason.find("self-test") != std::string::npos);
    QVERIFY_THROWS_EXCEPTION(DeviceError, stack(rig, {"cuda"}));
  }

  void a_missing_gpu_is_an_error_only_when_asked_for() {
    DevicePool none(nullptr);
    QCOMPARE(&none.select({"auto"}, {}), &none.cpu());
    QVERIFY_THROWS_EXCEPTION(DeviceError, none.select({"cuda"}, {}));
    QVERIFY(none.gpus().reason.find("without CUDA") != std::string::npos);
    QVERIFY_THROWS_EXCEPTION(DeviceError, Rig(real_).devices.select({"cuda:7"}, {}));
  }

  void any_call_of_a_job_may_fail() {
    Rig counting(real_);
    stack(counting, {"cuda"});
    for (const bool sticky : {false, true}) {
      for (std::int64_t call = 1; call <= counting.faults().calls; ++call) {
        Rig rig(real_);
        rig.faults().sticky = sticky;
        rig.faults().failing_call = call;
        COMPARE_IMAGES_IN(stack(rig, {"cuda", true}), expected_, "call " + std::to_string(call));
        QCOMPARE(rig.told.isEmpty(), rig.report.device != "cpu");
        QCOMPARE(rig.devices.gpus().devices.empty(), sticky);
        QCOMPARE(rig.faults().live_allocations.load(), 0);
        COMPARE_IMAGES(stack(rig, {"cuda", true}), expected_);
        QCOMPARE(rig.report.device, sticky ? "cpu" : "cuda:0");
      }
    }
  }

  void any_call_of_a_drag_may_fail() {
    View view{std::make_shared<const Image>(random_image({70, 50, 1, SampleType::u8}, 1)),
              {},
              {0, 0, 70, 50},
              2,
              false,
              {"cuda", true}};
    const auto drag = [&](Rig& rig) {
      Preview preview(rig.devices, rig.listener());
      std::vector<std::vector<std::uint32_t>> pictures;
      for (const int radius : {1, 6, 9}) {
        view.edits = {Morph{MorphOp::dilate, Footprint::disc, radius}};
        pictures.push_back(preview.exact(view).pixels);
      }
      return pictures;
    };
    Rig counting(real_);
    const auto undisturbed = drag(counting);
    for (const bool sticky : {false, true}) {
      for (std::int64_t call = 1; call <= counting.faults().calls; ++call) {
        Rig rig(real_);
        rig.faults().sticky = sticky;
        rig.faults().failing_call = call;
        QVERIFY(drag(rig) == undisturbed);
        QCOMPARE(rig.told.count("CPU took over"), sticky ? 1 : 0);
        QCOMPARE(rig.faults().live_allocations.load(), 0);
      }
    }
  }
};

CAIRN_SUITE(GpuFaultsTest, QCoreApplication)
#include "gpu_faults_test.moc"
