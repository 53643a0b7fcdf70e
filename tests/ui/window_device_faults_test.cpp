#include <QApplication>
#include <QSignalSpy>

#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

/// A disc that is read directly, and one that is made of squares.
constexpr std::array kDraggedRadii{2, 7};

/// A window on the fake GPU that shows three frames at the start of a drag.
struct DragRig {
  DragRig() : rig(test_gpu_driver(gpu)), frames(rig.write_frames(3, {24, 16, 1, SampleType::u16})) {}

  bool start() {
    rig.find<QAbstractButton>("morphology")->setChecked(false);
    rig.session.monitor().pick("cuda:0");
    return rig.drop({rig.folder / "frames"}) && rig.settle() && rig.stayed_on_gpu();
  }

  /// Each step's picture. Waiting for it makes the device's calls the same in every drag.
  QList<QImage> drag() {
    QList<QImage> pictures;
    for (const int radius : kDraggedRadii) {
      rig.drag_radius(radius);
      if (rig.settle()) pictures << rig.canvas().rendering().pixels;
    }
    return pictures;
  }

  /// What the device still holds for a window without frames.
  std::int64_t allocations_once_empty() {
    rig.find<QAction>("clear")->trigger();
    return rig.settle() ? gpu.faults->live_allocations.load() : -1;
  }

  GpuSetup gpu;
  WindowRig rig;
  std::vector<Image> frames;
};

}  // namespace

/// Fails every device call of a slider drag in turn.
class WindowDeviceFaultsTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { use_bare_look(); }

  void a_drag_shows_the_same_pictures_whichever_call_fails_data() {
    QTest::addColumn<bool>("sticky");
    QTest::newRow("out of memory") << false;
    QTest::newRow("sticky") << true;
  }

  void a_drag_shows_the_same_pictures_whichever_call_fails() {
    QFETCH(bool, sticky);
    auto subject = std::make_unique<DragRig>();
    QVERIFY(subject->start());
    const std::int64_t before = subject->gpu.faults->calls;
    const QList<QImage> undisturbed = subject->drag();
    const std::int64_t calls = subject->gpu.faults->calls - before;
    QVERIFY(calls > 5 && subject->rig.stayed_on_gpu());
    for (std::size_t step = 0; step < kDraggedRadii.size(); ++step) {
      const Image expected = eroded(mean_of(subject->frames, {0, 1, 2}), kDraggedRadii.at(step));
      QCOMPARE(picture_difference(undisturbed.at(step), {}, expected), "");
    }
    const std::int64_t allocations = subject->allocations_once_empty();
    QVERIFY(allocations >= 0);

    int told = 0;
    for (std::int64_t call = 1; call <= calls; ++call) {
      // A sticky error ends that window's use of the GPU.
      if (sticky && call > 1) subject = std::make_unique<DragRig>();
      WindowRig& rig = subject->rig;
      GpuFaults& faults = *subject->gpu.faults;
      const QByteArray which = "call " + QByteArray::number(call);
      QVERIFY2(subject->start(), which);
      const QSignalSpy shortages(&rig.session.monitor(), &ui::DeviceMonitor::short_of_memory);
      faults.sticky = sticky;
      faults.failing_call = faults.calls + call;
      QVERIFY2(subject->drag() == undisturbed, which);
      QVERIFY2(faults.calls >= faults.failing_call, which);

      if (sticky || !rig.stayed_on_gpu()) {
        const QString errors = rig.messages(ui::Severity::error);
        QVERIFY2(errors.contains(sticky ? "illegal memory access" : "too little memory"), which);
        QVERIFY2(errors.contains("The CPU took over") && rig.text("device_state") == "the GPU failed", which);
        ++told;
      } else {
        rig.session.monitor().refresh();
        QVERIFY2(rig.settle() && shortages.size() == 1, which);
        QVERIFY2(rig.messages(ui::Severity::note).contains("ran short of memory"), which);
      }
      if (!sticky) rig.session.monitor().pick("cuda:0");
      rig.session.frames().set_ticked({0}, false);
      QVERIFY(rig.settle());
      const ui::Rendering& next = rig.canvas().rendering();
      QCOMPARE(
          picture_difference(next.pixels, {}, eroded(mean_of(subject->frames, {1, 2}), kDraggedRadii.back())),
          "");
      QCOMPARE(next.device, sticky ? "cpu" : "cuda:0");
      QCOMPARE(subject->allocations_once_empty(), allocations);
    }
    qInfo("%d calls, of which %d moved the work to the CPU", static_cast<int>(calls), told);
  }
};

CAIRN_SUITE(WindowDeviceFaultsTest, QApplication)
#include "window_device_faults_test.moc"
