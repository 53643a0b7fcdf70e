#include <QAction>
#include <QSlider>

#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"
#include "tests/ui/window_scenes.hpp"

using namespace cairn;
using namespace cairn::test;

class WindowBrushTest : public QObject {
  Q_OBJECT

  static void brush(WindowRig& rig, QPointF from, QPointF to) {
    const auto on_screen = [&](QPointF place) { return rig.canvas().viewport().to_screen(place).toPoint(); };
    QTest::mousePress(&rig.canvas(), Qt::LeftButton, {}, on_screen(from));
    move_mouse(&rig.canvas(), on_screen(to), Qt::LeftButton);
    QTest::mouseRelease(&rig.canvas(), Qt::LeftButton, {}, on_screen(to));
    QVERIFY(rig.settle());
  }

 private slots:
  void a_stroke_paints_from_the_selected_frame_outlives_the_method_and_is_undone() {
    WindowRig rig(nullptr);
    const std::vector<Image> frames = rig.write_frames(3, {300, 200, 1, SampleType::u16});
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    const auto shown = [&](int x, int y) { return rig.session.result().image->at(x, y, 0); };
    const double before = shown(180, 100);
    const double far_away = shown(180, 10);
    rig.viewer.set_current_row(1);
    rig.click("retouch");
    QVERIFY(rig.settle() && rig.canvas().comparing());
    brush(rig, {150, 100}, {220, 100});
    QCOMPARE(shown(180, 100), frames[1].at(180, 100, 0));
    QCOMPARE(shown(180, 10), far_away);

    rig.session.document().change("method", [](Recipe& recipe) { recipe.method = StackMethod::min; });
    QVERIFY(rig.settle());
    for (int x = 150; x < 220; ++x) QCOMPARE(shown(x, 105), frames[1].at(x, 105, 0));
    for (int step = 0; step < 2; ++step) rig.find<QAction>("undo")->trigger();
    QVERIFY(rig.settle());
    QCOMPARE(shown(180, 100), before);
  }

  void a_stroke_takes_its_own_frame_of_two_with_one_name_and_the_result_comes_back() {
    WindowRig rig(nullptr);
    const std::vector<Image> frames = rig.write_frames(3, {300, 200, 1, SampleType::u16});
    std::filesystem::create_directory(rig.folder / "frames" / "later");
    std::filesystem::rename(rig.frame_path(3), rig.folder / "frames" / "later" / "1.tif");
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.viewer.set_current_row(rig.session.frames().row_of({rig.folder / "frames" / "later" / "1.tif"}));
    rig.click("retouch");
    QVERIFY(rig.settle());
    brush(rig, {150, 100}, {220, 100});
    QCOMPARE(rig.session.settings().retouches.at(0).source, "later/1.tif");
    QCOMPARE(rig.session.result().image->at(180, 100, 0), frames[2].at(180, 100, 0));
    rig.canvas().drop_tool();
    QCOMPARE(rig.viewer.mode(), ui::Viewer::Mode::result);
  }

  void the_radiance_of_one_frame_is_in_floats() {
    WindowRig rig(nullptr);
    rig.write_frames(1, {40, 30, 3, SampleType::u8});
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.session.document().change("method", [](Recipe& recipe) { recipe.method = StackMethod::hdr; });
    QVERIFY(rig.settle());
    QCOMPARE(rig.session.result().image->type(), SampleType::f32);
  }

  void a_stroke_can_take_the_sharpest_frame() {
    WindowRig rig(nullptr);
    std::vector<Image> frames = rig.write_frames(3, {300, 200, 1, SampleType::u16});
    for (const int blank : {0, 1}) {
      std::ranges::transform(frames[blank].samples<std::uint16_t>(),
                             frames[blank].samples<std::uint16_t>().begin(),
                             [](int sample) { return 30000 + sample / 2000; });
      std::filesystem::remove(rig.frame_path(blank + 1));
      save_image(rig.frame_path(blank + 1), frames[blank]);
    }
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.click("retouch");
    rig.choose("brush_source", "The sharpest frame there");
    QVERIFY(rig.settle());
    brush(rig, {150, 100}, {220, 100});
    QCOMPARE(rig.session.settings().retouches.size(), 1U);
    QCOMPARE(rig.session.settings().retouches[0].source, "3.tif");
  }

  void two_clicks_give_the_comets_places_in_the_end_frames() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 5);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.session.document().change(
        "align", [](Recipe& recipe) { recipe.align = Alignment::comet; }, Setting::align);
    QVERIFY(rig.settle());
    rig.click("find_comet");
    QVERIFY(rig.settle());
    QCOMPARE(rig.viewer.current_row(), 0);
    brush(rig, {60, 50}, {60, 50});
    QCOMPARE(rig.viewer.current_row(), 4);
    brush(rig, {90, 70}, {90, 70});
    const std::array<double, 4> clicked{60, 50, 90, 70};
    const std::array<double, 4> places = rig.session.settings().comet.value_or(std::array<double, 4>{});
    for (std::size_t i = 0; i < places.size(); ++i) QVERIFY(std::abs(places.at(i) - clicked.at(i)) < 1.5);
  }
};

CAIRN_SUITE(WindowBrushTest, QApplication)
#include "window_brush_test.moc"
