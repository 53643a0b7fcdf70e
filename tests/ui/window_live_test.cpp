#include <QApplication>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QListView>
#include <QTableView>

#include "core/platform/counters.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"
#include "tests/ui/window_scenes.hpp"
#include "ui/base/theme.hpp"
#include "ui/widgets/dot_plot.hpp"
#include "ui/widgets/histogram_view.hpp"

using namespace cairn;
using namespace cairn::test;
using ui::Severity;

namespace {

constexpr Shape kLiveShape{60, 40, 1, SampleType::u16};
/// Inside the passer-by of the third frame.
constexpr QPoint kCrossed(105, 120);

QPoint on_canvas(const WindowRig& rig, QPoint pixel) {
  return rig.canvas().viewport().to_screen(QPointF(pixel) + QPointF(0.5, 0.5)).toPoint();
}

QColor shown_at(const WindowRig& rig, QPoint pixel) {
  return rig.canvas().grab().toImage().pixelColor(on_canvas(rig, pixel));
}

Image combined(const std::vector<Image>& frames, const std::function<double(std::vector<double>&)>& pick) {
  Image result(frames.front().shape());
  for (int y = 0; y < result.height(); ++y) {
    for (int x = 0; x < result.width(); ++x) {
      std::vector<double> sorted;
      sorted.reserve(frames.size());
      for (const Image& frame : frames) sorted.push_back(frame.at(x, y));
      std::sort(sorted.begin(), sorted.end());
      set_sample(result, x, y, 0, pick(sorted));
    }
  }
  return result;
}

}  // namespace

/// What Cairn chooses, how the result follows the settings, and the ways to see why.
class WindowLiveTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { ui::theme::apply(*qApp); }

  void another_method_or_format_reads_no_frame_again() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 5);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    QVERIFY(rig.session.settings().align != Alignment::none);
    const auto has_thumbnail = [&] { return rig.session.frames().at(4).thumbnail.has_value(); };
    QVERIFY(wait_until(has_thumbnail));
    const std::int64_t decodes = platform::counters().decodes;
    for (const char* method : {"Sharpest parts", "Median"}) {
      rig.choose("method", method);
      QVERIFY(rig.settle());
      const std::filesystem::path file = rig.folder / (std::string(method) + ".fits");
      rig.session.exporter().save_result({file});
      QVERIFY(rig.settle());
      QCOMPARE(open_image(file)->info().shape.type, SampleType::f32);
    }
    QCOMPARE(platform::counters().decodes.load(), decodes);
  }

  void a_cut_file_is_used_once_it_is_whole_and_added_again() {
    for (const std::uintmax_t kept : {4, 3000}) {
      WindowRig rig(nullptr);
      const auto frames = rig.write_frames(3, kLiveShape);
      std::filesystem::resize_file(rig.frame_path(2), kept);
      QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
      QCOMPARE(rig.text("frame_count"), "2 of 3 used");
      save_image(rig.frame_path(2), frames[1], {true});
      QVERIFY(rig.drop({rig.frame_path(2)}) && rig.settle());
      QCOMPARE(rig.text("frame_count"), "3 of 3 used");
      COMPARE_IMAGES(*rig.session.result().image, mean_of(frames, {0, 1, 2}));
      QVERIFY(!rig.messages(Severity::note).contains("already listed"));
    }
  }

  void advice_names_controls_and_not_flags() {
    WindowRig rig(nullptr);
    rig.write_frames(3, kLiveShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.choose("method", "Sum");
    QVERIFY(rig.settle());
    rig.session.exporter().save_result({rig.folder / "sum.png"});
    QVERIFY(rig.settle());
    const QString warnings = rig.messages(Severity::warning);
    QVERIFY2(warnings.contains("32-bit float") && !warnings.contains("--"), qPrintable(warnings));
  }

  void one_drop_removes_a_passer_by_and_says_so() {
    WindowRig rig(nullptr);
    const auto frames = write_square(rig.folder / "frames", 7);
    std::filesystem::copy_file(rig.frame_path(2), rig.frame_path(8));
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    QCOMPARE(rig.text("scene"), "Fixed camera, moving subjects");
    QCOMPARE(rig.find<QComboBox>("method")->currentText(), "Remove outliers");
    QCOMPARE(rig.find<QComboBox>("align")->currentText(), "None needed");
    QVERIFY(std::abs(shown_at(rig, kCrossed).red() - frames[0].at(kCrossed.x(), kCrossed.y())) < 9);
    QVERIFY2(rig.session.frames().at(7).problem.contains("2.tif"), "the duplicate's row names the original");
    QCOMPARE(rig.text("frame_count"), "7 of 8 used");
    QVERIFY(rig.session.frames().at(2).figures.rejected.value_or(0) > 0.025);
    QVERIFY(rig.session.frames().index(2).data(ui::FrameList::kRemarkRole).toString().endsWith("%"));
    const double gain = rig.text("noise_gain").section(' ', 0, 0).toDouble();
    QVERIFY2(gain > 2.2 && gain < 3, qPrintable(rig.text("noise_gain")));

    rig.session.frames().set_ticked({7}, true);
    std::filesystem::copy_file(rig.frame_path(3), rig.frame_path(9));
    QVERIFY(rig.drop({rig.frame_path(9)}) && rig.settle());
    QVERIFY(rig.session.frames().at(7).used());
    QVERIFY(!rig.session.frames().at(8).used());
  }

  void two_frames_are_averaged_and_the_users_method_outlasts_more() {
    WindowRig rig(nullptr);
    const auto frames = write_square(rig.folder / "frames", 6);
    QVERIFY(rig.drop({rig.frame_path(1), rig.frame_path(2)}) && rig.settle());
    COMPARE_IMAGES(*rig.session.result().image, mean_of(frames, {0, 1}));
    QCOMPARE(rig.text("scene"), "Plain stack");
    rig.choose("method", "Median");
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    QCOMPARE(rig.text("scene"), "Fixed camera, moving subjects");
    QCOMPARE(rig.text("scene_setup"), "With your own settings.");
    QCOMPARE(rig.session.settings().method, StackMethod::median);
    rig.find<QAction>("moving-subjects")->trigger();
    QCOMPARE(rig.find<QComboBox>("method")->currentText(), "Remove outliers");
  }

  void a_sky_is_aligned_blinks_in_place_and_trails_are_one_click_away() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 5);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    QCOMPARE(rig.text("scene"), "Night sky");
    const auto brightest = [](const Image& image) {
      std::pair<double, QPoint> best;
      for (int y = 40; y < 260; ++y) {
        for (int x = 40; x < 320; ++x) {
          if (image.at(x, y) > best.first) best = {image.at(x, y), {x, y}};
        }
      }
      return best;
    };
    const auto [peak, star] = brightest(*rig.session.result().image);
    rig.canvas().zoom_to(3);
    for (int row = 0; row < 5; ++row) {
      QTest::keyClick(&rig.canvas(), Qt::Key_Right);
      QVERIFY(rig.settle());
      QCOMPARE(rig.find<QListView>("frames")->currentIndex().row(), row);
      QCOMPARE(rig.viewer.title_of(rig.canvas().rendering().view), QString("%1.tif").arg(row + 1));
      QVERIFY(rig.canvas().rendering().view.image->at(star.x(), star.y()) > 0.9 * peak);
      QCOMPARE(rig.canvas().viewport().zoom(), 3);
    }
    QCOMPARE(rig.find<QAbstractButton>("other_scene")->text(), "Or: Star trails");
    rig.click("other_scene");
    QVERIFY(rig.settle());
    QCOMPARE(rig.session.settings().method, StackMethod::trails);
    QCOMPARE(rig.session.result().image->width(), 400);
    QCOMPARE(rig.find<QAbstractButton>("other_scene")->text(), "Or: Night sky");
  }

  void every_method_stacks_a_sky_and_has_a_purpose() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 4);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    auto* method = rig.find<QComboBox>("method");
    std::set<StackMethod> methods;
    std::set<QString> purposes;
    for (int index = 0; index < method->count(); ++index) {
      method->setCurrentIndex(index);
      QVERIFY(rig.settle());
      QVERIFY2(rig.session.result().state == ui::Source::State::ready,
               qPrintable(rig.session.result().error));
      QCOMPARE(rig.find<QWidget>("threshold")->isVisible(), rejects(rig.session.settings().method));
      methods.insert(rig.session.settings().method);
      purposes.insert(rig.text("method_purpose"));
    }
    QCOMPARE(methods.size(), kStackMethodNames.size());
    QCOMPARE(purposes.size(), kStackMethodNames.size());
  }

  void quick_changes_end_on_the_last_ones_result() {
    WindowRig rig(nullptr);
    auto frames = rig.write_frames(5, kLiveShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    for (const char* passing : {"Darkest", "Remove outliers", "Median"}) rig.choose("method", passing);
    COMPARE_SCREEN(rig, combined(frames, [](auto& sorted) { return sorted[2]; }));
    rig.choose("method", "Brightest");
    rig.session.frames().set_ticked({4}, false);
    frames.pop_back();
    COMPARE_SCREEN(rig, combined(frames, [](auto& sorted) { return sorted.back(); }));
  }

  void methods_thresholds_and_ticks_neither_read_nor_align_again() {
    WindowRig rig(nullptr);
    std::set<Stage> stages;
    const QObject listener;
    connect(&rig.session.jobs(), &ui::JobRunner::entered, &listener,
            [&](Stage stage) { stages.insert(stage); });
    write_sky(rig.folder / "frames", 5);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    QVERIFY(std::exchange(stages, {}).contains(Stage::aligning));
    const auto first = rig.session.result().image;
    rig.find<QDoubleSpinBox>("threshold_box")->setValue(2);
    QVERIFY(rig.settle());
    rig.choose("method", "Median");
    QVERIFY(rig.settle());
    rig.session.frames().set_ticked({0}, false);
    QVERIFY(rig.settle());
    QVERIFY(rig.messages(Severity::note).contains("Stacked 4 frames") && rig.session.result().image != first);
    QVERIFY(!stages.contains(Stage::aligning) && !stages.contains(Stage::reading));
  }

  void every_setting_reaches_the_recipe() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 5);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.click("more");
    rig.find<QDoubleSpinBox>("threshold_box")->setValue(2.5);
    QVERIFY(rig.session.settings().rejection == (Rejection{2.5, 2.5, 0}));
    rig.click("separate_thresholds");
    rig.find<QDoubleSpinBox>("low_box")->setValue(12);
    rig.find<QDoubleSpinBox>("grow_box")->setValue(2);
    rig.find<QDoubleSpinBox>("keep_best_box")->setValue(80);
    rig.choose("align", "By shifting");
    rig.choose("normalize", "Match by scaling");
    rig.choose("weight", "Equal");
    rig.choose("crop", "None");
    rig.viewer.set_current_row(1);
    QTRY_VERIFY(rig.find<QAction>("use_as_reference")->isEnabled());
    rig.find<QAction>("use_as_reference")->trigger();
    QVERIFY(rig.settle());
    const Recipe& made = rig.session.settings();
    QVERIFY(made.rejection == (Rejection{12, 2.5, 2}));
    QVERIFY(made.align == Alignment::shift && made.normalize == Normalize::gain);
    QVERIFY(made.weight == Weighting::none && made.crop == Crop::none);
    QCOMPARE(rig.find<QComboBox>("reference")->currentText(), "2.tif");
    QVERIFY(rig.session.frames().at(1).figures.reference);
    QCOMPARE(rig.text("frame_count"), "4 of 5 used");

    rig.click("save_result");
    QVERIFY(!rig.find<QWidget>("depth_map")->isVisible());
    for (const char* button : {"rejection_map", "aligned_frames", "save"}) rig.click(button);
    QVERIFY(rig.settle());
    COMPARE_IMAGES(load(rig.proposed(".tif")), *rig.session.result().image);
    QCOMPARE(load(rig.proposed("-rejected.tif")).width(), 400);
    QVERIFY(!std::filesystem::is_empty(rig.proposed("-aligned")));
    rig.choose("method", "Sharpest parts");
    QVERIFY(rig.settle());
    for (const char* button : {"save_result", "depth_map", "save"}) rig.click(button);
    QVERIFY(rig.settle());
    QCOMPARE(load(rig.proposed("-2-depth.tif")).width(), 400);
  }

  void a_pixel_shows_its_rejected_frame() {
    WindowRig rig(nullptr);
    const auto frames = write_square(rig.folder / "frames", 7);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    // So high that no noise is rejected.
    rig.find<QDoubleSpinBox>("threshold_box")->setValue(8);
    QTest::mouseClick(&rig.canvas(), Qt::LeftButton, {}, on_canvas(rig, kCrossed));
    QVERIFY(rig.settle());
    QCOMPARE(rig.text("pixel_title"), "Pixel 105, 120");
    QCOMPARE(rig.text("pixel_rejected"), "1 of 7 rejected");
    auto* plot = rig.find<ui::DotPlot>("pixel_plot");
    while (rig.find<QAbstractButton>("pixel_channel")->text() != "green") rig.click("pixel_channel");
    for (int frame = 0; frame < 7; ++frame) {
      QCOMPARE(plot->plot().dots.at(frame).value, frames[frame].at(kCrossed.x(), kCrossed.y(), 1));
      QCOMPARE(plot->plot().dots.at(frame).flagged, frame == 2);
    }
    QVERIFY(plot->plot().band && plot->plot().band->second < plot->plot().dots[2].value);
    QTest::mouseClick(plot, Qt::LeftButton, {}, plot->position_of(2).toPoint());
    QVERIFY(rig.settle());
    QCOMPARE(rig.viewer.title_of(rig.canvas().rendering().view), "3.tif");

    rig.session.frames().set_ticked({2}, false);
    QVERIFY(rig.settle());
    QCOMPARE(rig.text("pixel_rejected"), "0 of 6 rejected");
    QTest::keyClick(&rig.canvas(), Qt::Key_Down, Qt::ControlModifier);
    QCOMPARE(rig.text("pixel_title"), "Pixel 105, 121");
  }

  void the_overlay_and_the_wipe_show_what_was_removed() {
    WindowRig rig(nullptr);
    write_square(rig.folder / "frames", 7);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    const QColor plain = shown_at(rig, kCrossed);
    rig.click("rejected");
    QVERIFY(rig.settle());
    QVERIFY(shown_at(rig, kCrossed).red() > plain.red() + 30);
    rig.click("rejected");
    QCOMPARE(shown_at(rig, kCrossed), plain);

    rig.viewer.set_current_row(2);
    rig.click("compare");
    QVERIFY(rig.settle());
    QVERIFY(shown_at(rig, kCrossed).red() > 225);
    QTest::mousePress(&rig.canvas(), Qt::LeftButton, {}, {qRound(rig.canvas().wipe_x()), 300});
    move_mouse(&rig.canvas(), on_canvas(rig, {50, 120}), Qt::LeftButton);
    QTest::mouseRelease(&rig.canvas(), Qt::LeftButton);
    QCOMPARE(shown_at(rig, kCrossed), plain);
    QVERIFY(!rig.viewer.inspected());
    rig.click("show_result");
    QVERIFY(!rig.canvas().comparing());
  }

  void the_wipe_stretches_both_sides_alike() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 4);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.choose("method", "Average");
    rig.click("compare");
    QVERIFY(rig.settle() && rig.viewer.stretch());
    rig.canvas().zoom_to(1);
    const auto grain = [&](double wipe) {
      rig.canvas().set_wipe(wipe);
      const QImage screen = rig.canvas().grab().toImage();
      std::vector<int> levels;
      levels.reserve(200 * 200);
      for (int at = 0; at < 200 * 200; ++at)
        levels.push_back(qGray(screen.pixel(on_canvas(rig, {50 + at % 200, 50 + at / 200}))));
      std::sort(levels.begin(), levels.end());
      return levels[levels.size() * 6 / 10] - levels[levels.size() * 3 / 10];
    };
    QVERIFY(rig.settle());
    // Four frames halve the noise. Stretched each by itself, both would look as grainy.
    QVERIFY(grain(1) > 1.6 * grain(0));
  }

  void the_histogram_counts_the_picture() {
    WindowRig rig(nullptr);
    Image image = constant_image({40, 30, 1, SampleType::u8}, 200);
    std::fill_n(image.samples<std::uint8_t>().begin(), 300, 90);
    save_image(rig.folder / "two.tif", image);
    QVERIFY(rig.drop({rig.folder / "two.tif"}) && rig.settle());
    const auto& counts = rig.find<ui::HistogramView>()->histogram()[1];
    QCOMPARE(counts[90], 300);
    QCOMPARE(counts[200], 900);
  }

  void calibration_frames_sort_themselves_and_can_be_moved() {
    WindowRig rig(nullptr);
    for (const char* name : {"night", "night/lights", "night/Darks"})
      std::filesystem::create_directory(rig.folder / name);
    save_image(rig.folder / "night/lights/1.tif", constant_image(kLiveShape, 30'000));
    save_image(rig.folder / "night/lights/2.tif", constant_image(kLiveShape, 34'000));
    save_image(rig.folder / "night/Darks/1.tif", constant_image(kLiveShape, 8000));
    QVERIFY(rig.drop({rig.folder / "night"}));
    COMPARE_SCREEN(rig, constant_image(kLiveShape, 24'000));
    QCOMPARE(rig.text("frame_count"), "2 of 2 used");
    QCOMPARE(rig.find<QAbstractButton>("group_1")->text(), "Darks 1");
    rig.click("group_1");
    rig.find<QListView>("frames")->selectAll();
    rig.find<QAction>("move_to_0")->trigger();
    rig.click("show_result");
    QVERIFY(rig.settle());
    QVERIFY(rig.session.document().recipe().calibration.empty());
    QCOMPARE(rig.text("frame_count"), "3 of 3 used");
    rig.click("undo");
    QVERIFY(rig.settle());
    QVERIFY(rig.session.document().recipe().calibration.darks == ui::Paths{rig.folder / "night/Darks/1.tif"});

    rig.find<QAction>("clear")->trigger();
    QVERIFY(rig.drop({rig.folder / "night/Darks"}) && rig.settle());
    QVERIFY(rig.text("notice").contains("calibration frames"));
  }

  void quality_sorts_plots_and_leads_to_the_frame() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 5, 3);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.click("frame_quality");
    QVERIFY(rig.settle());
    auto* table = rig.find<QTableView>("quality_table");
    const int star_width = 2;
    table->sortByColumn(star_width, Qt::DescendingOrder);
    const QModelIndex worst = table->model()->index(0, 0);
    QCOMPARE(worst.data().toString(), "4.tif");
    auto* plot = rig.find<ui::DotPlot>("quality_plot");
    QVERIFY(plot->plot().dots.at(3).value > 1.4 * plot->plot().dots.at(0).value);
    QTest::mouseClick(plot, Qt::LeftButton, {}, plot->position_of(3).toPoint());
    QCOMPARE(rig.viewer.current_row(), 3);
    QCOMPARE(table->currentIndex().row(), 0);
    QVERIFY(table->model()->setData(worst, Qt::Unchecked, Qt::CheckStateRole) && rig.settle());
    QVERIFY(plot->plot().dots.at(3).flagged);
    QVERIFY(rig.messages(Severity::note).contains("Stacked 4 frames"));
  }
};

CAIRN_SUITE(WindowLiveTest, QApplication)
#include "window_live_test.moc"
