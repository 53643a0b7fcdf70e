#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QMenu>
#include <QSlider>
#include <QSpinBox>
#include <QWheelEvent>

#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"
#include "ui/base/theme.hpp"
#include "ui/widgets/radius_control.hpp"

using namespace cairn;
using namespace cairn::test;
using ui::Severity;

namespace {

constexpr Shape kPreviewShape{131, 83, 3, SampleType::u16};

class NoDriver : public GpuDriver {
 public:
  GpuSurvey survey() override { return {{}, "The driver is too old", "Install driver 525 or newer."}; }
  std::unique_ptr<Backend> open(const std::string& id, std::int64_t /*memory_budget*/) override {
    throw DeviceError("There is no " + id);
  }
};

void pick_device(const WindowRig& rig, const char* id) {
  auto* menu = rig.find<QMenu>("device_menu");
  menu->popup({});
  rig.find<QAction>(id)->trigger();
  menu->close();
}

void turn_wheel(QWidget* widget, QPointF position, int notches) {
  QWheelEvent wheel(position, widget->mapToGlobal(position), {}, {0, 120 * notches}, {}, {},
                    Qt::NoScrollPhase, false);
  QCoreApplication::sendEvent(widget, &wheel);
}

QPoint handle_at(const QSlider* slider, int radius) {
  constexpr int kHandle = 14;
  const int travel = slider->width() - kHandle;
  return {kHandle / 2 + travel * ui::RadiusControl::position_of(radius) / slider->maximum(),
          slider->height() / 2};
}

}  // namespace

/// The picture on screen, and the device that makes it.
class WindowPreviewTest : public QObject {
  Q_OBJECT

  GpuSetup gpu_;

 private slots:
  void initTestCase() {
    gpu_.real = real_gpu_wanted();
    ui::theme::apply(*qApp);
  }

  void init() { gpu_.faults = std::make_shared<GpuFaults>(); }

  void a_fast_drag_ends_on_the_exact_result_which_is_saved() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(3, kPreviewShape);
    QVERIFY(rig.drop({rig.folder / "frames"}));
    QVERIFY(rig.settle());
    auto* slider = rig.find<QSlider>("radius_slider");
    QTest::mousePress(slider, Qt::LeftButton, {}, handle_at(slider, 5));
    for (const int radius : {8, 15, 30, 60, 120, 70, 40, 22, 11, 6, 1, 3}) {
      move_mouse(slider, handle_at(slider, radius), Qt::LeftButton);
      QCoreApplication::processEvents();
    }
    QVERIFY(rig.canvas().footprint() == (Morph{MorphOp::erode, Footprint::disc, 3}));
    QTest::mouseRelease(slider, Qt::LeftButton, {}, handle_at(slider, 3));
    QVERIFY(!rig.canvas().footprint());
    QVERIFY(rig.settle());
    QVERIFY(rig.canvas().rendering().view.edits == rig.session.settings().edits);
    const Image expected = eroded(mean_of(frames, {0, 1, 2}), 3);
    COMPARE_SCREEN(rig, expected);

    rig.click("save_result");
    rig.click("save");
    QVERIFY(rig.settle());
    COMPARE_IMAGES(load(rig.proposed(".tif")), expected);
    QVERIFY(rig.stayed_on_gpu());
  }

  void a_slow_picture_is_drafted_and_dropped_when_superseded() {
    DevicePool devices(nullptr, {.threads = 1});
    ui::PreviewWorker worker(devices);
    const auto image = std::make_shared<const Image>(constant_image({3000, 2000, 3, SampleType::u16}, 900));
    const View slow{image,  {Morph{MorphOp::open, Footprint::disc, 900}}, {0, 0, 3000, 2000}, 8, false,
                    {"cpu"}};
    View last = slow;
    last.edits = {Morph{MorphOp::erode, Footprint::disc, 2}};
    std::vector<ui::Rendering> shown;
    connect(&worker, &ui::PreviewWorker::rendered, &worker,
            [&](const ui::Rendering& rendering) { shown.push_back(rendering); });
    View skipped = slow;
    skipped.reduction = 4;
    for (const View& view : {slow, skipped, last}) worker.request(view);
    QTRY_VERIFY_WITH_TIMEOUT(worker.idle(), 120'000);
    QVERIFY(shown.size() >= 2);
    QVERIFY(shown.front().draft && shown.front().view == slow);
    for (std::size_t later = 1; later < shown.size(); ++later) QVERIFY(shown[later].view == last);
    QVERIFY(!shown.back().draft);
  }

  void a_draft_is_marked_until_the_exact_picture_arrives() {
    WindowRig rig(nullptr, {.threads = 1});
    rig.write_frames(1, {1500, 1000, 3, SampleType::u16});
    QVERIFY(rig.drop({rig.frame_path(1)}));
    QVERIFY(rig.settle());
    QStringList badges;
    const QObject listener;
    connect(&rig.viewer, &ui::Viewer::rendered, &listener, [&] { badges << rig.canvas().caution(); });
    rig.find<QSpinBox>("radius_box")->setValue(600);
    QVERIFY(rig.settle());
    QCOMPARE(badges, QStringList({"Draft", ""}));
  }

  void every_control_reaches_the_preview() {
    WindowRig rig(test_gpu_driver(gpu_));
    rig.write_frames(1, {40, 30, 3, SampleType::u8});
    QVERIFY(rig.drop({rig.frame_path(1)}));
    QVERIFY(rig.settle());
    rig.click("grey");
    auto* slider = rig.find<QSlider>("radius_slider");
    QTest::keyClick(slider, Qt::Key_End);
    QTest::keyClick(slider, Qt::Key_Left);
    QCOMPARE(rig.find<QSpinBox>("radius_box")->value(), 999);
    QTest::keyClick(slider, Qt::Key_Home);
    turn_wheel(slider, {}, 2);
    QVERIFY(rig.canvas().footprint());
    const std::vector<std::pair<QString, QString>> choices{
        {"Erode", "Square"},    {"Dilate", "Disc"},  {"Open", "Diamond"},     {"Close", "Disc"},
        {"Gradient", "Square"}, {"Top-hat", "Disc"}, {"Black-hat", "Diamond"}};
    QStringList rendered;
    for (const auto& [operation, shape] : choices) {
      rig.find<QComboBox>("operation")->setCurrentText(operation);
      rig.find<QComboBox>("shape")->setCurrentText(shape);
      QVERIFY(rig.settle());
      const std::vector<Edit>& edits = rig.canvas().rendering().view.edits;
      QVERIFY(edits.size() == 2 && edits[0] == Edit(Grey{}));
      rendered << QString::fromStdString(to_text(edits[1]));
    }
    QCOMPARE(rendered.join(' '),
             "erode:2:square dilate:2 open:2:diamond close:2 gradient:2:square tophat:2 blackhat:2:diamond");
    QVERIFY(rig.canvas().rendering().pixels.allGray());
    QVERIFY(wait_until([&] { return !rig.canvas().footprint(); }));
    QVERIFY(rig.stayed_on_gpu());
  }

  void an_edit_that_does_not_suit_is_explained() {
    WindowRig rig(test_gpu_driver(gpu_));
    rig.write_frames(1, {40, 30, 5, SampleType::u16});
    QVERIFY(rig.drop({rig.frame_path(1)}));
    QVERIFY(rig.settle());
    rig.click("grey");
    QVERIFY(rig.settle());
    QVERIFY(rig.canvas().rendering().pixels.isNull());
    QVERIFY(rig.find<QLabel>("notice")->text().contains("5 channels"));
    rig.click("grey");
    QVERIFY(rig.settle());
    QVERIFY(rig.stayed_on_gpu());
  }

  void zooming_computes_the_visible_part_and_reads_out_pixels() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(1, kPreviewShape);
    QVERIFY(rig.drop({rig.frame_path(1)}));
    QVERIFY(rig.settle());
    ui::ImageCanvas& canvas = rig.canvas();
    const QPointF pointer = canvas.viewport().to_screen({70.5, 40.5});
    turn_wheel(&canvas, pointer, 6);
    QVERIFY(rig.settle());
    const Rect zoomed = canvas.rendering().region;
    QVERIFY(zoomed.width < kPreviewShape.width / 3);
    const QString values = QString("x 70   y 40     R %1   G %2   B %3")
                               .arg(frames[0].at(70, 40, 0))
                               .arg(frames[0].at(70, 40, 1))
                               .arg(frames[0].at(70, 40, 2));
    QVERIFY2(rig.find<QLabel>("readout")->text().endsWith(values),
             qPrintable(rig.find<QLabel>("readout")->text()));

    QTest::mousePress(&canvas, Qt::LeftButton, {}, {400, 300});
    move_mouse(&canvas, {200, 300}, Qt::LeftButton);
    QTest::mouseRelease(&canvas, Qt::LeftButton, {}, {200, 300});
    QVERIFY(rig.settle());
    QVERIFY(canvas.rendering().region.x > zoomed.x);
    rig.click("fit");
    QVERIFY(rig.settle());
    QCOMPARE(canvas.rendering().region.pixels(), kPreviewShape.pixels());
    QVERIFY(rig.stayed_on_gpu());
  }

  void faint_data_is_stretched_on_screen_and_saved_so_only_when_asked() {
    WindowRig rig(test_gpu_driver(gpu_));
    Image faint = random_image(kPreviewShape, 1);
    for (std::uint16_t& sample : faint.samples<std::uint16_t>()) sample = 100 + sample % 100;
    save_image(rig.folder / "faint.tif", faint);
    QVERIFY(rig.drop({rig.folder / "faint.tif"}));
    QVERIFY(rig.settle());
    QVERIFY(rig.find<QAbstractButton>("stretch")->isChecked());
    QVERIFY(rig.canvas().rendering().view.stretch);
    for (const bool stretched : {false, true}) {
      rig.click("save_result");
      rig.type_name(stretched ? "bright.tif" : "true.tif");
      if (stretched) rig.click("save_stretch");
      rig.click("save");
      QVERIFY(rig.settle());
    }
    COMPARE_IMAGES(load(rig.folder / "true.tif"), faint);
    const Image bright = load(rig.folder / "bright.tif");
    const auto samples = bright.samples<std::uint16_t>();
    QVERIFY(*std::max_element(samples.begin(), samples.end()) > 10'000);

    rig.click("stretch");
    rig.session.scheduler().restack();
    COMPARE_SCREEN(rig, faint);
    QVERIFY(rig.stayed_on_gpu());
  }

  void a_failed_launch_is_an_error_and_the_picture_is_right_data() {
    QTest::addColumn<bool>("while_stacking");
    QTest::newRow("stack") << true;
    QTest::newRow("preview") << false;
  }

  void a_failed_launch_is_an_error_and_the_picture_is_right() {
    QFETCH(bool, while_stacking);
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(3, kPreviewShape);
    if (!while_stacking) QVERIFY(rig.drop({rig.folder / "frames"}));
    QVERIFY(rig.settle());
    QCOMPARE(rig.find<QLabel>("device_state")->text(), "self-test passed");
    gpu_.faults->forced_threads = 6144;
    if (while_stacking) QVERIFY(rig.drop({rig.folder / "frames"}));
    rig.drag_radius(2);
    COMPARE_SCREEN(rig, eroded(mean_of(frames, {0, 1, 2}), 2));
    QVERIFY2(rig.messages(Severity::error).contains("6,144"), qPrintable(rig.messages(Severity::error)));
    QCOMPARE(rig.find<QLabel>("device_name")->text(), "CPU");
    QCOMPARE(rig.find<QLabel>("device_state")->text(), "the GPU failed");
    QVERIFY(rig.find<QLabel>("problems")->text().contains("error"));
  }

  void the_device_can_be_changed() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(2, kPreviewShape);
    QVERIFY(rig.drop({rig.folder / "frames"}));
    QVERIFY(rig.settle());
    QVERIFY(rig.stayed_on_gpu());
    QVERIFY(rig.find<QLabel>("device_limits")->text().contains("threads per block"));
    const QImage on_gpu = rig.canvas().rendering().pixels;

    pick_device(rig, "cpu");
    QVERIFY(rig.settle());
    QCOMPARE(rig.canvas().rendering().device, "cpu");
    QCOMPARE(rig.canvas().rendering().pixels, on_gpu);
    const std::int64_t launches = gpu_.faults->launches;
    rig.session.scheduler().restack();
    COMPARE_SCREEN(rig, mean_of(frames, {0, 1}));
    QCOMPARE(gpu_.faults->launches.load(), launches);

    pick_device(rig, "cuda:0");
    QVERIFY(rig.settle());
    QCOMPARE(rig.canvas().rendering().device, "cuda:0");
    rig.click("all_limits");
    QStringList limits;
    for (const QLabel* label : rig.find<QDialog>("limits_dialog")->findChildren<QLabel*>())
      limits << label->text();
    for (const char* name : {"Grid size", "Compute capability", "Watchdog"}) QVERIFY(limits.contains(name));
  }

  void without_a_gpu_the_reason_is_shown_and_the_cpu_works() {
    WindowRig rig(std::make_unique<NoDriver>());
    const auto frames = rig.write_frames(2, kPreviewShape);
    QVERIFY(rig.drop({rig.folder / "frames"}));
    COMPARE_SCREEN(rig, mean_of(frames, {0, 1}));
    const QString reason = "The driver is too old. Install driver 525 or newer.";
    QVERIFY(rig.find<QLabel>("no_gpu")->isVisible());
    QCOMPARE(rig.find<QLabel>("no_gpu")->text(), reason);
    QCOMPARE(rig.messages(Severity::error), "");
    rig.click("copy_report");
    const QString report = QApplication::clipboard()->text();
    for (const QString& part : {reason, QString("a test build"), QString("Stacked 2 frames on the CPU")}) {
      QVERIFY2(report.contains(part), qPrintable(report));
    }
  }
};

CAIRN_SUITE(WindowPreviewTest, QApplication)
#include "window_preview_test.moc"
