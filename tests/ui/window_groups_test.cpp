#include <QApplication>
#include <QCheckBox>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>

#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"
#include "tests/ui/window_scenes.hpp"
#include "ui/application.hpp"
#include "ui/base/theme.hpp"
#include "ui/widgets/dot_plot.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr Shape kGroupShape{24, 16, 1, SampleType::u16};

/// Even FITS frames of these values, whose headers have these cards too.
void write_even(const std::filesystem::path& stem, const std::vector<int>& values,
                const std::map<std::string, std::string>& cards) {
  std::filesystem::create_directories(stem.parent_path());
  for (const int value : values) {
    Image frame = constant_image(kGroupShape, value);
    frame.metadata.fits.emplace();
    for (const auto& [key, text] : cards)
      frame.metadata.fits->cards.push_back((key + "        ").substr(0, 8).append("= ").append(text));
    save_image(stem.string() + std::to_string(value) + ".fits", frame);
  }
}

QStringList listed_groups(WindowRig& rig) {
  QCoreApplication::processEvents();
  QStringList rows;
  const auto* list = rig.find<QListWidget>("groups");
  for (int row = 0; row < list->count(); ++row) rows << list->item(row)->text().replace('\n', " | ");
  return rows;
}

QMenu* group_menu(WindowRig& rig) {
  auto* menu = rig.find<QMenu>("group_menu");
  emit menu->aboutToShow();
  return menu;
}

double shown_level(WindowRig& rig) {
  return rig.settle() && rig.session.result().image ? rig.session.result().image->at(3, 3) : -1;
}

}  // namespace

class WindowGroupsTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { ui::theme::apply(*qApp); }

  void a_season_is_sorted_calibrated_and_saved() {
    WindowRig rig(nullptr);
    const auto in = rig.folder / "in";
    write_even(in / "A/long", {1300, 1302}, {{"OBJECT", "'A'"}, {"EXPTIME", "300"}});
    write_even(in / "A/short", {1060, 1062}, {{"OBJECT", "'A'"}, {"EXPTIME", "60"}});
    write_even(in / "B/sub", {500, 502, 504}, {{"OBJECT", "'B'"}, {"EXPTIME", "10"}, {"FILTER", "'Red'"}});
    write_even(in / "D/", {300}, {{"IMAGETYP", "'Dark'"}, {"EXPTIME", "300"}});
    write_even(in / "D/", {60}, {{"IMAGETYP", "'Dark'"}, {"EXPTIME", "60"}});
    save_image(in / "B/sub500_thn.jpg", constant_image({8, 8, 3}, 9));
    QVERIFY(rig.drop({in}));
    QCOMPARE(shown_level(rig), 1001);
    QCOMPARE(listed_groups(rig), QStringList({"A | 4 frames · 720 s | Darks | No flats",
                                              "B | 3 frames · 30 s | No darks, no flats"}));
    QVERIFY(rig.messages(ui::Severity::note).contains("Passed over 1 preview"));
    QCOMPARE(rig.session.frames().index(0).data(ui::FrameList::kDetailRole), "300 s");

    rig.find<QListWidget>("groups")->setCurrentRow(1);
    QCOMPARE(shown_level(rig), 502);
    QVERIFY(rig.messages(ui::Severity::warning).contains("No dark suits B"));
    QVERIFY(rig.window.windowTitle().startsWith("B"));
    const QList<QAction*> darks = group_menu(rig)->findChild<QMenu*>("masters dark")->actions();
    QCOMPARE(darks.at(1)->text(), "60.fits (60 s)");
    darks.at(1)->trigger();
    QCOMPARE(shown_level(rig), 442);

    QVERIFY(rig.drop({in}) && rig.settle());
    QCOMPARE(rig.session.document().group_count(), 2);
    rig.session.exporter().save_result({rig.folder / "one.tif"});
    QVERIFY(rig.settle() && rig.session.document().unsaved());
    rig.session.exporter().save_all({rig.folder / "out"});
    QVERIFY(rig.settle() && !rig.session.document().unsaved());
    QCOMPARE(load(rig.folder / "out/A.fits").at(3, 3), 1001);
    QCOMPARE(load(rig.folder / "out/B.fits").at(3, 3), 442);
    rig.find<QAction>("save_all")->trigger();
    rig.type_name(QString::fromStdString((rig.folder / "pictures").string()));
    rig.choose("format", "PNG");
    rig.find<QCheckBox>("save_stretch")->setChecked(false);
    rig.click("save");
    QVERIFY(rig.settle());
    QCOMPARE(load(rig.folder / "pictures/B.png").at(3, 3), 442);
    rig.session.exporter().save_result({.path = in / "A/long1300.fits", .save = {.overwrite = true}});
    QVERIFY(rig.settle() && rig.messages(ui::Severity::error).contains("never replaces"));
  }

  void groups_are_merged_split_and_undone() {
    WindowRig rig(nullptr);
    write_even(rig.folder / "a/", {100, 200}, {{"OBJECT", "'A'"}, {"EXPTIME", "1"}});
    write_even(rig.folder / "b/", {600, 700}, {{"OBJECT", "'B'"}, {"EXPTIME", "2"}});
    QVERIFY(rig.drop({rig.folder / "a"}));
    QCOMPARE(shown_level(rig), 150);
    rig.choose("method", "Brightest");
    QVERIFY(rig.drop({rig.folder / "b"}));
    QCOMPARE(shown_level(rig), 650);
    QCOMPARE(listed_groups(rig).size(), 2);

    rig.find<QListWidget>("groups")->selectAll();
    group_menu(rig)->findChild<QAction*>("merge_groups")->trigger();
    QCOMPARE(shown_level(rig), 700);
    // A late frame joins its own kind, wherever the user has put that.
    write_even(rig.folder / "b/", {800}, {{"OBJECT", "'B'"}, {"EXPTIME", "2"}});
    QVERIFY(rig.drop({rig.folder / "b"}));
    QCOMPARE(shown_level(rig), 800);
    QCOMPARE(listed_groups(rig).size(), 1);

    group_menu(rig)->findChild<QAction*>("split_exposures")->trigger();
    QCOMPARE(shown_level(rig), 200);
    rig.session.document().move_to_group({1}, 1);
    QCOMPARE(shown_level(rig), 100);
    QVERIFY(listed_groups(rig).at(1).contains("4 frames"));
    for (const int level : {200, 800, 700, 650, 200}) {
      rig.click("undo");
      QCOMPARE(shown_level(rig), level);
    }
    rig.click("redo");
    rig.click("grey");
    rig.find<QAction>("clear")->trigger();
    QVERIFY(rig.settle() && rig.session.document().group_count() == 1 &&
            rig.session.settings().edits.empty());
    QVERIFY(rig.drop({rig.folder / "a"}));
    QCOMPARE(shown_level(rig), 150);
  }

  void filters_become_a_composite_that_opens_and_undo_brings_them_back() {
    WindowRig rig(nullptr);
    std::vector<Image> frames = write_sky(rig.folder / "unused", 3);
    const auto write_filter = [&](const std::string& filter, int divisor) {
      std::filesystem::create_directories(rig.folder / filter);
      for (std::size_t i = 0; i < frames.size(); ++i) {
        Image frame = frames[i].clone();
        for (std::uint16_t& sample : frame.samples<std::uint16_t>()) sample /= divisor;
        frame.metadata.fits.emplace().cards = {"OBJECT  = 'M 1'", "FILTER  = '" + filter + "'"};
        save_image(rig.folder / filter / (std::to_string(i) + ".fits"), frame);
      }
      return rig.folder / filter;
    };
    QVERIFY(rig.drop({write_filter("R", 1), write_filter("G", 2)}) && rig.settle());
    QCOMPARE(listed_groups(rig).size(), 2);
    auto* button = rig.find<QPushButton>("make_composite");
    QVERIFY(!button->isVisible());
    QVERIFY(rig.drop({write_filter("B", 4)}) && rig.settle());
    QCOMPARE(listed_groups(rig).size(), 3);
    QCOMPARE(button->text(), "Make the RGB composite…");

    rig.click("make_composite");
    rig.type_name(ui::display_text((rig.folder / "out").string()));
    rig.click("save");
    QVERIFY(wait_until([&] { return rig.session.frames().rowCount() == 1; }) && rig.settle());
    QCOMPARE(rig.session.frames().at(0).id.path, rig.folder / "out/composite.fits");
    const Image& shown = *rig.session.result().image;
    QCOMPARE(shown.channels(), 3);
    const std::span<const float> red = shown.plane<float>(0);
    const auto star =
        std::ranges::max_element(red, {}, [](float one) { return std::isnan(one) ? 0 : one; }) - red.begin();
    QVERIFY(std::abs(red[star] / shown.plane<float>(1)[star] - 2) < 0.01);
    QVERIFY(std::abs(red[star] / shown.plane<float>(2)[star] - 4) < 0.02);
    QVERIFY(rig.messages(ui::Severity::note).contains("Saved 4 files"));
    QVERIFY(!listed_groups(rig).at(0).contains("No darks"));
    // The frames lie kSkyDrift apart.
    const Rect covered = shown.metadata.covered.value_or(Rect());
    QVERIFY(std::abs(covered.width - (400 - 2 * kSkyDrift)) <= 2);

    rig.click("undo");
    rig.click("undo");
    QVERIFY(rig.settle());
    QCOMPARE(listed_groups(rig).size(), 3);
  }

  void a_late_light_gets_its_own_dark() {
    WindowRig rig(nullptr);
    for (const int seconds : {60, 300}) {
      write_even(rig.folder / "in/L", {1000 + seconds},
                 {{"OBJECT", "'B'"}, {"EXPTIME", std::to_string(seconds)}});
      write_even(rig.folder / "in/D", {seconds},
                 {{"IMAGETYP", "'Dark'"}, {"EXPTIME", std::to_string(seconds)}});
    }
    write_even(rig.folder / "late/", {1064}, {{"OBJECT", "'B'"}, {"EXPTIME", "60"}});
    write_even(rig.folder / "late/", {1304}, {{"OBJECT", "'B'"}, {"EXPTIME", "300"}});
    QVERIFY(rig.drop({rig.folder / "in"}));
    QCOMPARE(shown_level(rig), 1000);
    QVERIFY(rig.drop({rig.folder / "late"}));
    QCOMPARE(shown_level(rig), 1002);
  }

  void work_in_several_groups_is_recovered() {
    Home home;
    ScratchFolder in;
    write_even(in / "a/", {100, 200, 900}, {{"OBJECT", "'A'"}});
    write_even(in / "b/", {600}, {{"OBJECT", "'B'"}});
    {
      WindowRig rig(nullptr, {}, home.folders);
      QVERIFY(rig.drop({in / "a", in / "b"}) && rig.settle());
      rig.session.frames().set_ticked({2}, false);
      rig.session.document().show_group(1);
      rig.window.close_and_keep_work();
    }
    WindowRig rig(nullptr, {}, home.folders);
    rig.click("restore_work");
    QCOMPARE(shown_level(rig), 150);
    QCOMPARE(listed_groups(rig).size(), 2);
  }

  void a_remedy_is_one_click_away() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 5);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    auto* banner = rig.find<QWidget>("advice");
    QVERIFY(banner->isHidden());
    rig.choose("method", "Average");
    rig.choose("align", "None");
    QVERIFY(rig.settle() && banner->isVisible());
    rig.click("follow_advice");
    QVERIFY(rig.settle() && banner->isHidden());
    QCOMPARE(rig.session.settings().align, Alignment::automatic);
  }

  void with_lucky_places_the_line_on_the_quality_plot_is_keep_best() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 5, 1);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.session.document().change(
        "align", [](Recipe& recipe) { recipe.align = Alignment::local; }, Setting::align);
    rig.session.document().change(
        "keep", [](Recipe& recipe) { recipe.keep_best = 40; }, Setting::keep_best);
    rig.find<QAction>("frame_quality")->trigger();
    auto* plot = rig.find<ui::DotPlot>("quality_plot");
    QVERIFY(rig.settle() && wait_until([&] { return plot->plot().limit.has_value(); }));
    std::vector<double> sharpness;
    for (const auto& dot : plot->plot().dots) sharpness.push_back(dot.value);
    std::ranges::sort(sharpness, std::greater());
    const double limit = plot->plot().limit.value_or(0);
    QCOMPARE(limit, sharpness.at(1));
    const int x = qRound((plot->position_of(2).x() + plot->position_of(3).x()) / 2);
    QTest::mousePress(plot, Qt::LeftButton, {}, QPoint(x, qRound(plot->y_of(limit))));
    move_mouse(plot, QPointF(x, plot->y_of((sharpness.at(3) + sharpness.at(4)) / 2)), Qt::LeftButton);
    QTest::mouseRelease(plot, Qt::LeftButton);
    QVERIFY(rig.settle());
    QCOMPARE(rig.session.settings().keep_best, 80);
    QVERIFY(rig.session.frames().at(1).ticked);
  }

  void a_line_on_the_quality_plot_leaves_out_the_worst() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 5, 1);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.find<QAction>("frame_quality")->trigger();
    auto* plot = rig.find<ui::DotPlot>("quality_plot");
    QVERIFY(rig.settle() && wait_until([&] { return plot->plot().limit.has_value(); }));
    const double worst = plot->plot().dots.at(1).value;
    const auto drag_to = [&](double value) {
      const int x = qRound((plot->position_of(2).x() + plot->position_of(3).x()) / 2);
      QTest::mousePress(plot, Qt::LeftButton, {}, QPoint(x, qRound(plot->y_of(*plot->plot().limit))));
      move_mouse(plot, QPointF(x, plot->y_of(value)), Qt::LeftButton);
      QTest::mouseRelease(plot, Qt::LeftButton);
      return rig.settle();
    };
    QVERIFY(drag_to((worst + plot->plot().dots.at(0).value) / 2));
    QVERIFY(rig.session.frames().used_count() == 4 && !rig.session.frames().at(1).ticked);
    QVERIFY(drag_to(worst - 1));
    QCOMPARE(rig.session.frames().used_count(), 5);
  }
};

CAIRN_SUITE(WindowGroupsTest, ui::Application)
#include "window_groups_test.moc"
