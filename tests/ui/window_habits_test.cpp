#include <QAccessible>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QListWidget>
#include <QMenu>
#include <QMimeData>
#include <QSlider>
#include <QSpinBox>
#include <QSplitter>
#include <QTextBrowser>

#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"
#include "tests/ui/window_scenes.hpp"
#include "ui/base/theme.hpp"
#include "ui/flows/opening.hpp"
#include "ui/flows/saving.hpp"
#include "ui/widgets/result_handle.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr Shape kHabitShape{60, 40, 3, SampleType::u16};

void press(WindowRig& rig, const char* keys) {
  rig.window.activateWindow();
  QVERIFY(QTest::qWaitForWindowActive(&rig.window));
  QTest::keySequence(&rig.window, QKeySequence(keys));
}

QString labels_of(const QWidget* widget) {
  QStringList texts;
  for (const QLabel* label : widget->findChildren<QLabel*>()) texts << label->text();
  return texts.join('\n');
}

}  // namespace

/// Undo, recipes, what is remembered, and the other things that any desktop program does.
class WindowHabitsTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { ui::theme::apply(*qApp); }

  void undo_and_redo_go_through_every_change() {
    WindowRig rig(nullptr);
    const auto frames = rig.write_frames(4, kHabitShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.session.frames().set_ticked({0}, false);
    rig.session.frames().remove({3});
    for (const int radius : {4, 3, 2}) rig.drag_radius(radius);
    rig.choose("method", "Sum");
    QCOMPARE(rig.find<QAction>("undo")->text(), "&Undo the change to Method");
    press(rig, "Ctrl+Z");
    QCOMPARE(rig.find<QComboBox>("method")->currentText(), "Average");
    COMPARE_SCREEN(rig, eroded(mean_of(frames, {1, 2}), 2));
    const std::vector<std::vector<int>> earlier{{1, 2}, {1, 2, 3}, {0, 1, 2, 3}};
    for (const auto& used : earlier) {
      rig.click("undo");
      COMPARE_SCREEN(rig, mean_of(frames, used));
    }
    rig.click("undo");
    QVERIFY(rig.find<QAbstractButton>("try_sample")->isVisible());
    QVERIFY(!rig.find<QAction>("undo")->isEnabled());
    for (int step = 0; step < 4; ++step) press(rig, "Ctrl+Shift+Z");
    COMPARE_SCREEN(rig, eroded(mean_of(frames, {1, 2}), 2));
    press(rig, "Ctrl+N");
    QCOMPARE(rig.session.frames().rowCount(), 0);
    rig.click("undo");
    COMPARE_SCREEN(rig, eroded(mean_of(frames, {1, 2}), 2));
  }

  void recipes_and_saved_images_give_the_same_bits_again() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 5);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.session.frames().set_ticked({1}, false);
    rig.find<QSpinBox>("radius_box")->setValue(1);
    QVERIFY(rig.settle());
    rig.find<ui::Saving>()->save_recipe(rig.folder / "sky");
    for (const char* button : {"save_result", "save"}) rig.click(button);
    QVERIFY(rig.settle());
    QVERIFY(rig.window.windowTitle().startsWith("sky.cairn") && !rig.window.isWindowModified());
    const auto image = rig.proposed(".tif");

    for (const auto& source : {rig.folder / "sky.cairn", image}) {
      WindowRig again(nullptr);
      QVERIFY(again.drop({source}) && again.settle());
      if (source == image) again.click("open_carried_recipe");
      QVERIFY(again.settle());
      QCOMPARE(again.text("frame_count"), "4 of 5 used");
      QCOMPARE(again.text("scene"), "Night sky");
      QCOMPARE(again.find<QSpinBox>("radius_box")->value(), 1);
      QVERIFY(!again.session.document().unsaved());
      again.click("save_result");
      again.type_name(ui::display_text((again.folder / "again.tif").string()));
      for (const char* button : {"embed_recipe", "save"}) again.click(button);
      QVERIFY(again.settle());
      COMPARE_IMAGES(load(again.folder / "again.tif"), load(image));
      QVERIFY(load(again.folder / "again.tif").metadata.recipe.empty());
    }
  }

  void moved_files_are_named_and_found_and_a_broken_recipe_changes_nothing() {
    WindowRig rig(nullptr);
    const auto frames = rig.write_frames(3, kHabitShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.find<ui::Saving>()->save_recipe(rig.folder / "a.cairn");
    QVERIFY(rig.settle());
    write_file(rig.folder / "broken.cairn", read_file(rig.folder / "a.cairn").substr(0, 80));
    QVERIFY(rig.drop({rig.folder / "broken.cairn"}) && rig.settle());
    QVERIFY(labels_of(rig.find<QWidget>("offer")).contains("broken.cairn"));
    rig.click("dismiss_banner");
    COMPARE_SCREEN(rig, mean_of(frames, {0, 1, 2}));

    std::filesystem::create_directory(rig.folder / "elsewhere");
    std::filesystem::rename(rig.frame_path(2), rig.folder / "elsewhere" / "renamed.tif");
    WindowRig again(nullptr);
    QVERIFY(again.drop({rig.folder / "a.cairn"}) && again.settle());
    QVERIFY(labels_of(again.find<QWidget>("offer")).contains("Missing: 2.tif."));
    QCOMPARE(again.session.frames().rowCount(), 0);
    again.find<ui::Opening>()->find_files_in(rig.folder / "elsewhere");
    COMPARE_SCREEN(again, mean_of(frames, {0, 1, 2}));
    QVERIFY(again.session.document().unsaved());
  }

  void the_command_is_copied_with_quotes() {
    WindowRig rig(nullptr);
    write_square(rig.folder / "it's here", 5);
    QVERIFY(rig.drop({rig.folder / "it's here"}) && rig.settle());
    rig.choose("method", "Median");
    QApplication::clipboard()->clear();
    press(rig, "Ctrl+Shift+C");
    QTRY_VERIFY(QApplication::clipboard()->text().startsWith("cairn stack "));
    const QString command = QApplication::clipboard()->text();
    QVERIFY2(
        command.contains(kOnWindows ? "it''s here" : "it'\\''s here") && command.contains("--method median"),
        qPrintable(command));
  }

  void closing_asks_only_about_unsaved_work() {
    for (const QByteArray answer : {"discard", "save_result_first"}) {
      WindowRig rig(nullptr);
      rig.write_frames(2, kHabitShape);
      QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
      QVERIFY(rig.window.isWindowModified() && !rig.window.close());
      rig.click("keep_working");
      QVERIFY(rig.settle() && !rig.window.close());
      rig.click(answer);
      if (answer != "discard") {
        QVERIFY(rig.settle());
        rig.click("save");
      }
      QTRY_VERIFY(!rig.window.isVisible());
      QCOMPARE(std::filesystem::exists(rig.proposed(".tif")), answer != "discard");
    }
    WindowRig rig(nullptr);
    rig.write_frames(2, kHabitShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    for (const char* button : {"save_result", "save"}) rig.click(button);
    QVERIFY(rig.settle());
    rig.click("grey");
    QVERIFY(rig.window.isWindowModified());
    rig.click("undo");
    QVERIFY(rig.window.close());
  }

  void work_is_recovered_after_a_crash_but_not_from_a_running_window() {
    const Home home;
    const Home after_crash;
    WindowRig rig(nullptr, {}, home.folders);
    const auto frames = rig.write_frames(3, kHabitShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.session.frames().set_ticked({0}, false);
    const auto kept = home.folders.state / "recovery" / "0.cairn";
    QTRY_VERIFY(std::filesystem::exists(kept) && !open_recipe(kept).recipe.inputs.at(0).ticked);
    QVERIFY(!WindowRig(nullptr, {}, home.folders).find<QWidget>("recovery_offer")->isVisible());

    // A copy has the files without their locks, as a crash leaves them.
    std::filesystem::copy(home.root, after_crash.root, std::filesystem::copy_options::recursive);
    {
      WindowRig next(nullptr, {}, after_crash.folders);
      next.click("restore_work");
      COMPARE_SCREEN(next, mean_of(frames, {1, 2}));
      QVERIFY(next.session.document().unsaved());
      QTRY_VERIFY(!std::filesystem::exists(after_crash.folders.state / "recovery" / "0.cairn"));
    }
    QVERIFY(!WindowRig(nullptr, {}, after_crash.folders).find<QWidget>("recovery_offer")->isVisible());
  }

  void layout_look_folders_and_recent_files_are_remembered() {
    const Home home;
    const auto batch = home.root / (kOnWindows ? "R&D b" : "R&D <b>");
    const auto frames = write_square(batch, 2);
    QList<int> sizes;
    {
      WindowRig rig(nullptr, {}, home.folders);
      QVERIFY(rig.drop({batch}) && rig.settle());
      auto* columns = rig.find<QSplitter>("columns");
      columns->setSizes({350, columns->width() - 692, 340});
      sizes = columns->sizes();
      for (const char* button : {"more", "frame_quality"}) rig.click(button);
      rig.find<QAction>("light")->trigger();
      QVERIFY(rig.settle());
      rig.click("save_result");
      rig.type_name(ui::display_text((home.scratch / "first.tif").string()));
      rig.click("save");
      QVERIFY(rig.settle() && rig.window.close());
    }
    ui::theme::set_look(ui::theme::Look::dark);
    WindowRig rig(nullptr, {}, home.folders);
    QVERIFY(rig.window.grab().toImage().pixelColor(5, 300).lightness() > 200);
    QCOMPARE(rig.find<QMenu>("recent")->actions().front()->text(), kOnWindows ? "R&&D b" : "R&&D <b>");
    rig.click("recent_link");
    QVERIFY(rig.settle());
    QCOMPARE(rig.find<QSplitter>("columns")->sizes(), sizes);
    QVERIFY(rig.find<QWidget>("crop")->isVisible() && rig.find<QWidget>("quality_panel")->isVisible());
    for (const char* button : {"save_result", "save"}) rig.click(button);
    QVERIFY(rig.settle());
    COMPARE_IMAGES(load(home.scratch / rig.proposed(".tif").filename()), mean_of(frames, {0, 1}));
    rig.find<QAction>("dark")->trigger();
    QVERIFY(rig.window.grab().toImage().pixelColor(3, 300).lightness() < 60);
  }

  void the_result_can_be_dragged_out() {
    const Home home;
    WindowRig rig(nullptr, {}, home.folders);
    const auto frames = rig.write_frames(2, kHabitShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    auto* handle = rig.find<ui::ResultHandle>();
    QVERIFY(handle->isVisible());
    QTest::mouseClick(handle, Qt::LeftButton);
    QVERIFY(rig.settle() && handle->cargo());
    COMPARE_IMAGES(load(ui::dropped_paths(*handle->cargo()).at(0)), mean_of(frames, {0, 1}));
    QVERIFY(rig.session.document().unsaved());
    rig.click("grey");
    QVERIFY(!handle->cargo());
  }

  void every_control_has_a_name_takes_the_keyboard_and_fits_a_small_screen() {
    WindowRig rig(nullptr);
    write_square(rig.folder / "frames", 4);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    for (const char* button : {"more", "frame_quality"}) rig.click(button);
    // What a title bar and a desktop's panel leave of 1280 × 720.
    const QSize small(1280, 650);
    rig.window.resize(small);
    QVERIFY(rig.settle());
    QCOMPARE(rig.window.size(), small);
    QVERIFY(rig.canvas().width() >= 600);
    const auto* settings = rig.find<QWidget>("settings");
    QVERIFY(settings->minimumSizeHint().width() <= settings->parentWidget()->width());

    rig.window.activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&rig.window));
    std::set<const QWidget*> reached;
    for (int tab = 0; tab < 100; ++tab) {
      QTest::keyClick(&rig.window, Qt::Key_Tab);
      QWidget* focused = QApplication::focusWidget();
      reached.insert(focused);
      const QString name = QAccessible::queryAccessibleInterface(focused)->text(QAccessible::Name);
      QVERIFY2(!name.isEmpty(), qPrintable(focused->objectName()));
    }
    for (QWidget* widget : rig.window.findChildren<QWidget*>()) {
      const bool control = widget->inherits("QPushButton") || widget->inherits("QCheckBox") ||
                           widget->inherits("QComboBox") || widget->inherits("QSlider") ||
                           widget->inherits("QAbstractSpinBox");
      if (control && widget->isVisible() && widget->isEnabled())
        QVERIFY2(reached.contains(widget), qPrintable(widget->objectName()));
    }
    QVERIFY(reached.contains(&rig.canvas()));
  }

  void shortcuts_are_distinct_and_listed() {
    WindowRig rig(nullptr);
    press(rig, "Ctrl+/");
    const QStringList listed = labels_of(rig.find<QDialog>()).split('\n');
    std::set<QKeySequence> taken;
    for (const QAction* action : rig.window.findChildren<QAction*>()) {
      for (const QKeySequence& keys : action->shortcuts())
        QVERIFY2(taken.insert(keys).second, qPrintable(keys.toString()));
      const QString keys = action->shortcut().toString(QKeySequence::NativeText);
      if (!keys.isEmpty()) QVERIFY2(listed.contains(keys), qPrintable(keys));
    }
    QVERIFY(taken.size() > 25);
  }

  void the_manual_is_built_in_with_its_pictures() {
    WindowRig rig(nullptr);
    press(rig, "F1");
    auto* pages = rig.find<QListWidget>("pages");
    auto* text = rig.find<QTextBrowser>("manual_text");
    QCOMPARE(pages->count(), 8);
    for (int page = 1; page < pages->count(); ++page) {
      pages->setCurrentRow(page);
      QVERIFY(text->toPlainText().startsWith(pages->currentItem()->text()));
      int pictures = 0;
      for (const QTextFormat& format : text->document()->allFormats()) {
        if (!format.isImageFormat()) continue;
        QVERIFY(!QImage(":/manual/" + format.toImageFormat().name()).isNull());
        ++pictures;
      }
      QVERIFY(pictures > 0);
    }
  }
};

CAIRN_SUITE(WindowHabitsTest, QApplication)
#include "window_habits_test.moc"
