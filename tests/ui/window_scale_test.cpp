#include <QApplication>

#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"
#include "ui/base/theme.hpp"

using namespace cairn;
using namespace cairn::test;

/// Runs once for each QT_SCALE_FACTOR.
class WindowScaleTest : public QObject {
  Q_OBJECT

 private slots:
  void at_one_to_one_each_image_pixel_is_one_screen_pixel() {
    ui::theme::apply(*qApp);
    WindowRig rig(nullptr);
    QCOMPARE(rig.window.devicePixelRatioF(), qEnvironmentVariable("QT_SCALE_FACTOR", "1").toDouble());
    const auto frames = rig.write_frames(2, {131, 83, 3, SampleType::u8});
    QVERIFY(rig.drop({rig.folder / "frames"}));
    COMPARE_SCREEN(rig, mean_of(frames, {0, 1}));
    rig.canvas().zoom_to(8);
    const QPointF place = rig.canvas().viewport().to_screen({70.5, 40.5}) / rig.window.devicePixelRatioF();
    QTest::mouseClick(&rig.canvas(), Qt::LeftButton, {}, place.toPoint());
    QCOMPARE(rig.text("pixel_title"), "Pixel 70, 40");
  }
};

CAIRN_SUITE(WindowScaleTest, QApplication)
#include "window_scale_test.moc"
