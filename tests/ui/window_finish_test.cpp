// The Finish page, the tools on the picture, a microscope's sliders, and what saving makes of them.

#include <QAction>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QDropEvent>
#include <QInputDialog>
#include <QLineEdit>
#include <QListView>
#include <QMenu>
#include <QMimeData>
#include <QSlider>
#include <QWindow>

#include "core/recipe/recipe_file.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"
#include "tests/ui/window_scenes.hpp"
#include "ui/widgets/histogram_view.hpp"

using namespace cairn;
using namespace cairn::test;

class WindowFinishTest : public QObject {
  Q_OBJECT

  static QString steps_of(WindowRig& rig) {
    QStringList texts;
    for (const Edit& edit : rig.session.settings().edits) texts << QString::fromStdString(to_text(edit));
    return texts.join(' ');
  }

  static Image read_back(const std::filesystem::path& path, std::int64_t page = 0) {
    return open_image(path)->read(page, [](const std::string&) {}, {});
  }

  static void trigger(const WindowRig& rig, const char* action) { rig.find<QAction>(action)->trigger(); }

  static void pick_preset(const WindowRig& rig, const char* item) {
    emit rig.find<QMenu>("presets_menu")->aboutToShow();
    trigger(rig, item);
  }

  static void drag(QWidget* widget, QPointF from, QPointF to) {
    QTest::mousePress(widget, Qt::LeftButton, {}, from.toPoint());
    move_mouse(widget, to, Qt::LeftButton);
    QTest::mouseRelease(widget, Qt::LeftButton, {}, to.toPoint());
  }

  /// Returns the file. With no purpose, the dialog's own stands.
  static std::filesystem::path save(WindowRig& rig, const char* purpose, const QString& name = {}) {
    rig.click("save_result");
    if (purpose != nullptr) rig.choose("purpose", purpose);
    if (!name.isEmpty()) rig.type_name(name);
    std::filesystem::path saved;
    const QObject listener;
    connect(&rig.session.exporter(), &ui::Exporter::finished, &listener,
            [&](const std::filesystem::path& target, bool succeeded) { saved = succeeded ? target : ""; });
    rig.click("save");
    if (!rig.settle() || saved.empty())
      throw std::runtime_error(rig.messages(ui::Severity::error).toStdString());
    return saved;
  }

  static void open_single(WindowRig& rig, const Image& image) {
    save_image(rig.folder / "one.tif", image);
    QVERIFY(rig.drop({rig.folder / "one.tif"}) && rig.settle());
  }

  /// Five slices at three time points, of four channels.
  static std::vector<std::shared_ptr<const Image>> open_hyperstack(WindowRig& rig) {
    std::vector<std::shared_ptr<const Image>> pages;
    for (int page = 0; page < 15; ++page) {
      Image image = random_image({48, 40, 4, SampleType::u8}, page);
      image.metadata.separate_channels = true;
      image.metadata.pixel_size = PixelSize{0.25, 0.25, 0.5, "µm"};
      image.metadata.channels = {
          {"DAPI", {{0, 0, 255}}}, {"GFP", {{0, 255, 0}}}, {"Cy3", {{255, 0, 0}}}, {"Cy5", {{255, 0, 255}}}};
      pages.push_back(std::make_shared<const Image>(std::move(image)));
    }
    save_frames(rig.folder / "cells.tif", {5, 3}, [&](std::int64_t page) { return pages[page]; }, {}, {}, {});
    rig.session.document().finishes = true;
    if (!rig.drop({rig.folder / "cells.tif"}) || !rig.settle()) throw std::runtime_error("it did not open");
    rig.choose("method", "Brightest");
    rig.choose("align", "None");
    if (!rig.settle()) throw std::runtime_error("it did not stack");
    return pages;
  }

 private slots:
  void initTestCase() { use_bare_look(); }

  void a_sky_is_finished_with_no_click_and_saved_as_it_is_shown() {
    WindowRig rig(nullptr);
    rig.session.document().finishes = true;
    write_sky(rig.folder / "M 27", 6);
    QVERIFY(rig.drop({rig.folder / "M 27"}) && rig.settle());
    QCOMPARE(steps_of(rig), "crop:auto flatten:0.5 denoise:0.3 stretch:0.5");
    QCOMPARE_LT(rig.canvas().viewport().image_size().width(), 400 - 4 * kSkyDrift);

    const auto shared = save(rig, nullptr);
    QCOMPARE(shared.extension(), ".jpg");
    QCOMPARE(shared.parent_path(), (rig.folder / "M 27").parent_path());
    QVERIFY(shared.stem().string().find("27") != std::string::npos &&
            read_back(shared).metadata.recipe.empty());
    rig.click("actual_size");
    QVERIFY(rig.settle());
    const Image printed = read_back(save(rig, "To print"));
    QCOMPARE(picture_difference(rig.canvas().rendering().pixels, {}, printed), "");

    Recipe linear = rig.session.document().recipe();
    linear.edits.clear();
    Report report;
    COMPARE_IMAGES(read_back(save(rig, "To measure", "measured.tif")),
                   *stack_in_float(linear, {rig.devices, {"cpu"}}, report));
  }

  void cards_are_added_moved_switched_off_and_undone() {
    WindowRig rig(nullptr);
    open_single(rig, random_image({60, 40, 3, SampleType::u8}, 1));
    QVERIFY(rig.find<QAbstractButton>("finish_page")->isChecked() &&
            rig.find<QAbstractButton>("grey")->isVisible());
    QVERIFY(!rig.messages(ui::Severity::note).contains("Stacked"));
    trigger(rig, "add_flip:h");
    trigger(rig, "add_exposure");
    for (const double stops : {0.5, 1.0, 1.25}) rig.find<QDoubleSpinBox>("step_stops_box")->setValue(stops);
    QCOMPARE(steps_of(rig), "flip:h exposure:1.25");
    rig.click("step_earlier");
    QCOMPARE(steps_of(rig), "exposure:1.25 flip:h");
    rig.find<QWidget>("card_flip:h")->findChild<QAbstractButton*>("step_on")->click();
    QCOMPARE(steps_of(rig), "exposure:1.25");
    QVERIFY(rig.settle());
    COMPARE_SCREEN(rig, read_back(save(rig, "To print")));
    for (const char* earlier :
         {"exposure:1.25 flip:h", "flip:h exposure:1.25", "flip:h exposure:0", "flip:h", ""}) {
      rig.click("undo");
      QCOMPARE(steps_of(rig), earlier);
    }
  }

  void an_impossible_step_says_so_and_can_be_taken_back() {
    WindowRig rig(nullptr);
    const Image grey = random_image({60, 40, 1, SampleType::u8}, 1);
    open_single(rig, grey);
    trigger(rig, "add_saturation");
    QVERIFY(rig.settle() && rig.text("notice").contains("saturation"));
    rig.click("step_remove");
    COMPARE_SCREEN(rig, grey);
  }

  void crop_straighten_and_levels_are_dragged() {
    WindowRig rig(nullptr);
    open_single(rig, random_image({300, 200, 1, SampleType::u8}, 2));
    const auto draw = [&](const char* tool, QPointF from, QPointF to) {
      rig.click("actual_size");
      rig.click(tool);
      drag(&rig.canvas(), rig.canvas().viewport().to_screen(from), rig.canvas().viewport().to_screen(to));
      QVERIFY(rig.settle() && !rig.find<QAbstractButton>(tool)->isChecked());
    };
    draw("crop_tool", {250, 180}, {20, 10});
    draw("crop_tool", {5, 5}, {205, 400});
    QCOMPARE(steps_of(rig), "crop:25,15,200,165");
    QCOMPARE(rig.canvas().viewport().image_size(), QSize(200, 165));
    draw("straighten_tool", {0, 50}, {200, 57});
    QCOMPARE(steps_of(rig), "crop:25,15,200,165 rotate:-2 crop:auto");

    auto* histogram = rig.find<ui::HistogramView>();
    for (const auto& [from, to] : {std::pair(0.0, 0.2), {1.0, 0.8}, {0.5, 0.35}})
      drag(histogram, {histogram->x_of(from), 40}, {histogram->x_of(to), 40});
    QCOMPARE(std::get<step::Levels>(rig.session.settings().edits.back()), (step::Levels{0.2, 0.8, 2}));
    QVERIFY(rig.settle());
    COMPARE_SCREEN(rig, read_back(save(rig, "To print")));
  }

  void compare_shows_a_single_image_before_and_after_and_it_keeps_its_numbers() {
    WindowRig rig(nullptr);
    const Image image = random_image({60, 40, 1, SampleType::u8}, 3);
    open_single(rig, image);
    rig.drag_radius(2);
    ui::Rendering before;
    connect(&rig.viewer, &ui::Viewer::rendered_beside, &rig.window,
            [&](const ui::Rendering& shown) { before = shown; });
    rig.click("compare");
    QVERIFY(rig.settle());
    QCOMPARE(picture_difference(before.pixels, {}, image), "");
    QCOMPARE(picture_difference(rig.canvas().rendering().pixels, {}, eroded(image, 2)), "");
    QCOMPARE(rig.viewer.title_of(before.view) + rig.viewer.title_of(rig.canvas().rendering().view),
             "BeforeAfter");
    const auto saved = save(rig, nullptr);
    QCOMPARE(saved.filename(), "one-edited.tif");
    COMPARE_IMAGES(read_back(saved), eroded(image, 2));
    rig.viewer.disconnect(&rig.window);
  }

  void a_preset_outlasts_the_window() {
    const Home home;
    for (const bool first : {true, false}) {
      WindowRig rig(nullptr, {}, home.folders);
      open_single(rig, random_image({30, 20, 3, SampleType::u8}, 4));
      if (first) {
        trigger(rig, "add_sharpen");
        trigger(rig, "add_flip:v");
        pick_preset(rig, "save_preset");
        rig.find<QInputDialog>()->setTextValue("Moon & <b>más</b>");
        rig.find<QInputDialog>()->accept();
      } else {
        pick_preset(rig, "preset_Moon & <b>más</b>");
      }
      QCOMPARE(steps_of(rig), "sharpen:1.5,0.5 flip:v");
    }
  }

  void a_hyperstack_is_one_row_with_sliders_and_channels() {
    WindowRig rig(nullptr);
    const auto pages = open_hyperstack(rig);
    QCOMPARE(rig.find<QListView>("frames")->model()->rowCount(), 1);
    rig.find<QDoubleSpinBox>("first_frame_box")->setValue(2);
    rig.find<QDoubleSpinBox>("last_frame_box")->setValue(3);
    rig.find<QSlider>("t_slider")->setValue(2);
    rig.click("finish_page");
    QVERIFY(rig.settle());
    QCOMPARE(rig.find<QAbstractButton>("channel_4")->text(), "Cy5");
    for (const char* channel : {"channel_1", "channel_2", "channel_3"}) rig.click(channel);
    rig.find<QDoubleSpinBox>("high_4_box")->setValue(255);
    Image magenta = constant_image({48, 40, 3, SampleType::u8}, 0);
    for (int i = 0; i < 48 * 40; ++i) {
      for (const int colour : {0, 2})
        set_sample(magenta, i % 48, i / 48, colour,
                   std::max(pages[11]->at(i % 48, i / 48, 3), pages[12]->at(i % 48, i / 48, 3)));
    }
    COMPARE_SCREEN(rig, magenta);
    COMPARE_IMAGES(read_back(save(rig, "To share")), magenta);

    const auto measured = save(rig, nullptr);
    QCOMPARE(open_image(measured)->info().axes, (Axes{1, 3}));
    const Image last = read_back(measured, 2);
    QCOMPARE(last.shape(), pages[0]->shape());
    QCOMPARE(last.at(7, 9, 1), std::max(pages[11]->at(7, 9, 1), pages[12]->at(7, 9, 1)));
    QVERIFY(last.metadata.channels.at(1).name == "GFP" && !last.metadata.channels[1].shown &&
            last.metadata.channels[3].shown);

    rig.find<QSlider>("z_slider")->setValue(4);
    QVERIFY(rig.settle() && rig.viewer.mode() == ui::Viewer::Mode::frame);
    COMPARE_IMAGES(*rig.canvas().rendering().view.image, *pages[14]);
  }

  void a_volume_is_eroded_in_three_dimensions_and_keeps_its_axes() {
    WindowRig rig(nullptr);
    const auto pages = open_hyperstack(rig);
    rig.choose("along", "Nothing: keep every frame");
    QVERIFY(rig.settle());
    rig.drag_radius(1);
    QVERIFY(rig.text("operation_hint").contains("250 nm") &&
            rig.text("operation_hint").contains("slice by itself"));
    rig.choose("shape", "Ball (3D)");
    rig.find<QSlider>("t_slider")->setValue(1);
    rig.find<QSlider>("z_slider")->setValue(4);
    QVERIFY(rig.settle());
    COMPARE_SCREEN(rig, read_back(save(rig, "To share")));
    const auto saved = save(rig, nullptr);
    QCOMPARE(open_image(saved)->info().axes, (Axes{5, 3}));
    QCOMPARE(read_back(saved, 9).at(7, 9, 2),
             std::min(eroded(*pages[9], 1).at(7, 9, 2), pages[8]->at(7, 9, 2)));
  }

  void save_each_writes_the_frames_aligned_as_they_are_shown() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "sky", 4);
    QVERIFY(rig.drop({rig.folder / "sky"}) && rig.settle());
    rig.click("save_each");
    rig.click("save");
    QVERIFY(rig.settle());
    const auto brightest = [&](const char* name) {
      const Image frame = read_back(rig.folder / "edited" / name);
      return std::ranges::max_element(frame.samples<std::uint16_t>()) -
             frame.samples<std::uint16_t>().begin();
    };
    QCOMPARE(brightest("1.tif"), brightest("4.tif"));
  }

  void a_drop_from_the_network_gets_an_answer() {
    WindowRig rig(nullptr);
    QMimeData mime;
    mime.setData("text/uri-list", "smb://anna:secret@attic/night/1.fits\r\n");
    QDragEnterEvent enter({9, 99}, Qt::CopyAction, &mime, Qt::LeftButton, {});
    QDropEvent drop({9, 99}, Qt::CopyAction, &mime, Qt::LeftButton, {});
    for (QEvent* event : std::initializer_list<QEvent*>{&enter, &drop})
      QCoreApplication::sendEvent(rig.window.windowHandle(), event);
    const QString said = rig.messages(ui::Severity::error);
    QVERIFY(said.contains("attic/night/1.fits is not on this computer") && !said.contains("secret"));
  }
};

CAIRN_SUITE(WindowFinishTest, QApplication)
#include "window_finish_test.moc"
