#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QListView>
#include <QSpinBox>
#include <numeric>

#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"
#include "ui/base/theme.hpp"

using namespace cairn;
using namespace cairn::test;
using ui::Severity;

namespace {

constexpr Shape kBatchShape{97, 61, 3, SampleType::u8};

void click_row(const WindowRig& rig, int row, int x) {
  auto* list = rig.find<QListView>("frames");
  const QRect area = list->visualRect(list->model()->index(row, 0));
  QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, {x, area.center().y()});
}

void click_tick(const WindowRig& rig, int row) {
  click_row(rig, row, 20);
}

/// Keeps later jobs waiting until they are cancelled, so that cancelling is no race.
void occupy_job_worker(WindowRig& rig) {
  rig.session.jobs().run(
      "Waiting", {}, [](const JobContext& context, Report&) { wait_for_stop(context.stop); },
      [](const ui::Outcome&) {});
}

std::vector<Image> write_pages(const std::filesystem::path& path, const Axes& axes) {
  std::vector<Image> pages;
  pages.reserve(axes.frames());
  for (int page = 0; page < axes.frames(); ++page)
    pages.push_back(random_image({40, 30, 1, SampleType::u16}, page));
  save_pages(path, axes, pages);
  return pages;
}

}  // namespace

/// Getting frames in, choosing among them, and saving.
class WindowBatchTest : public QObject {
  Q_OBJECT

  GpuSetup gpu_;

 private slots:
  void initTestCase() {
    gpu_.real = real_gpu_wanted();
    ui::theme::apply(*qApp);
  }

  void a_drop_shows_the_average_in_natural_order() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(12, kBatchShape);
    ui::Paths shuffled;
    for (const int number : {10, 2, 12, 1, 7, 3, 11, 9, 4, 8, 6, 5})
      shuffled.push_back(rig.frame_path(number));
    QVERIFY(rig.drop(shuffled));
    std::vector<int> all(12);
    std::iota(all.begin(), all.end(), 0);
    COMPARE_SCREEN(rig, mean_of(frames, all));
    for (const int row : all) QCOMPARE(rig.session.frames().at(row).name(), QString("%1.tif").arg(row + 1));
    QVERIFY(rig.messages(Severity::note).contains("Stacked 12 frames on the GPU"));
    QVERIFY(rig.stayed_on_gpu());

    QVERIFY(rig.drop({rig.folder / "frames"}));
    QVERIFY(rig.settle());
    QCOMPARE(rig.session.frames().rowCount(), 12);
  }

  void odd_names_survive_a_drop() {
    WindowRig rig(test_gpu_driver(gpu_));
    std::vector<Image> frames;
    ui::Paths paths;
    const char* const markup = kOnWindows ? "&lt;%41 #1.tif" : "<b>%41 #1?.tif";
    for (const char* name : {markup, kOnWindows ? "café.tif" : "caf\xE9.tif", "星空 🌌.tif"}) {
      frames.push_back(random_image(kBatchShape, frames.size()));
      paths.push_back(rig.folder / name);
      save_image(paths.back(), frames.back());
    }
    QVERIFY(rig.drop(paths));
    COMPARE_SCREEN(rig, mean_of(frames, {0, 1, 2}));
    QStringList names;
    for (int row = 0; row < 3; ++row) names << rig.session.frames().at(row).name();
    names.sort();
    QCOMPARE(names, QStringList({markup, "café.tif", "星空 🌌.tif"}));
    // Qt cannot remove a name that is not UTF-8.
    for (const auto& path : paths) std::filesystem::remove(path);
  }

  void the_sample_is_one_click_away() {
    WindowRig rig(gpu_.real ? test_gpu_driver(gpu_) : nullptr);
    rig.click("try_sample");
    QVERIFY(rig.settle());
    QVERIFY(rig.session.frames().used_count() > 1);
    QVERIFY(!rig.canvas().rendering().pixels.isNull());
    QCOMPARE(rig.stayed_on_gpu(), gpu_.real);
  }

  void bad_frames_are_set_aside_by_name() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(6, kBatchShape);
    const std::string whole = read_file(rig.frame_path(2));
    write_file(rig.frame_path(2), whole.substr(0, whole.size() / 2));
    save_image(rig.frame_path(5), random_image({98, 61, 3, SampleType::u8}, 9), {.overwrite = true});
    QVERIFY(rig.drop({rig.folder / "frames"}));
    COMPARE_SCREEN(rig, mean_of(frames, {0, 2, 3, 5}));
    QVERIFY(!rig.session.frames().at(1).problem.isEmpty());
    QCOMPARE(rig.session.document().rows_of(1).front().id.path, rig.frame_path(5));
    QVERIFY(rig.messages(Severity::warning).contains("2.tif"));
    QVERIFY(rig.messages(Severity::note).contains("2 groups"));
    QCOMPARE(rig.find<QLabel>("frame_count")->text(), "4 of 5 used");

    write_file(rig.frame_path(2), whole);
    click_tick(rig, 1);
    COMPARE_SCREEN(rig, mean_of(frames, {0, 1, 2, 3, 5}));
    QVERIFY(rig.session.frames().at(1).shape == kBatchShape);
    rig.session.document().merge_groups({0, 1});
    QVERIFY(rig.settle() && rig.session.frames().at(4).problem.contains("98 × 61"));
    QVERIFY(rig.stayed_on_gpu());
  }

  void a_flood_of_duplicates_is_summed_up() {
    WindowRig rig(nullptr);
    rig.write_frames(1, {8, 8, 1, SampleType::u8});
    for (int number = 2; number <= 200; ++number)
      std::filesystem::copy_file(rig.frame_path(1), rig.frame_path(number));
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    QCOMPARE(rig.text("frame_count"), "1 of 200 used");
    QVERIFY(rig.session.frames().at(199).problem.contains("1.tif"));
    QVERIFY(rig.session.log().count(Severity::warning) < 40);
    QVERIFY(rig.messages(Severity::warning).contains("more warnings about single frames"));
  }

  void nothing_readable_gives_an_error_and_no_picture() {
    WindowRig rig(test_gpu_driver(gpu_));
    std::filesystem::create_directory(rig.folder / "empty");
    write_file(rig.folder / "notes.png", "not an image");
    QVERIFY(rig.drop({rig.folder / "empty", rig.folder / "notes.png"}));
    QVERIFY(rig.settle());
    QVERIFY(rig.messages(Severity::error).contains("empty"));
    QVERIFY(!rig.session.frames().at(0).used());
    QVERIFY(rig.find<QLabel>("notice")->isVisible());
    QVERIFY(!rig.find<QAbstractButton>("save_result")->isEnabled());
  }

  void ticks_and_removal_change_the_stack() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(4, kBatchShape);
    QVERIFY(rig.drop({rig.folder / "frames"}));
    QVERIFY(rig.settle());
    click_tick(rig, 1);
    COMPARE_SCREEN(rig, mean_of(frames, {0, 2, 3}));

    click_row(rig, 2, 150);
    COMPARE_SCREEN(rig, frames[2]);
    rig.find<QAction>("remove")->trigger();
    rig.click("show_result");
    COMPARE_SCREEN(rig, mean_of(frames, {0, 3}));
    QVERIFY(std::filesystem::exists(rig.frame_path(3)));
    QVERIFY(rig.stayed_on_gpu());

    rig.find<QAction>("untick_all")->trigger();
    QVERIFY(rig.settle());
    QVERIFY(rig.canvas().rendering().pixels.isNull());
    rig.find<QAction>("clear")->trigger();
    QVERIFY(rig.find<QAbstractButton>("try_sample")->isVisible());
  }

  void pages_are_frames() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto pages = write_pages(rig.folder / "cells.tif", {3, 2});
    QVERIFY(rig.drop({rig.folder / "cells.tif"}) && rig.settle());
    QCOMPARE(rig.text("scene"), "Microscope stack");
    rig.choose("method", "Average");
    COMPARE_SCREEN(rig, mean_of(pages, {0, 1, 2}));
    QCOMPARE(rig.session.frames().rowCount(), 6);
    auto* along = rig.find<QComboBox>("along");
    QVERIFY(along->isVisible());
    rig.find<QDoubleSpinBox>("first_frame_box")->setValue(2);
    COMPARE_SCREEN(rig, mean_of(pages, {1, 2}));
    click_tick(rig, 0);
    QCOMPARE(rig.session.frames().used_count(), 0);
    click_tick(rig, 0);
    QTest::keyClick(along, Qt::Key_Down);
    rig.choose("method", "Average");
    COMPARE_SCREEN(rig, mean_of(pages, {1, 4}));
    QVERIFY(rig.stayed_on_gpu());
  }

  void only_visible_rows_get_thumbnails() {
    WindowRig rig(nullptr);
    rig.write_frames(300, {8, 8, 1, SampleType::u8});
    QVERIFY(rig.drop({rig.folder / "frames"}));
    QVERIFY(rig.settle());
    const ui::FrameList& frames = rig.session.frames();
    QCOMPARE(frames.used_count(), 300);
    QTRY_VERIFY(!frames.at(5).thumbnail.value_or(QImage()).isNull());
    QVERIFY(!frames.at(299).thumbnail);
    rig.find<QListView>("frames")->scrollToBottom();
    QTRY_VERIFY(!frames.at(299).thumbnail.value_or(QImage()).isNull());
    QVERIFY(!frames.at(150).thumbnail);
  }

  void save_each_edits_every_ticked_frame() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(3, kBatchShape);
    QVERIFY(rig.drop({rig.folder / "frames"}));
    QVERIFY(rig.settle());
    click_tick(rig, 1);
    rig.find<QSpinBox>("radius_box")->setValue(2);
    rig.click("save_each");
    rig.click("save");
    QVERIFY(rig.settle());
    const auto saved = rig.folder / "edited";
    COMPARE_IMAGES(load(saved / "1.tif"), eroded(frames[0], 2));
    COMPARE_IMAGES(load(saved / "3.tif"), eroded(frames[2], 2));
    QVERIFY(!std::filesystem::exists(saved / "2.tif"));
    QVERIFY(rig.stayed_on_gpu());
  }

  void saving_replaces_only_when_asked_and_never_a_frame() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(3, kBatchShape);
    QVERIFY(rig.drop({rig.folder / "frames"}));
    QVERIFY(rig.settle());
    click_tick(rig, 2);
    QVERIFY(rig.settle());
    write_file(rig.folder / "old.png", "precious");
    rig.click("save_result");
    for (const char* name : {"frames/3.tif", "frames/", "old.png"}) {
      rig.type_name(name);
      QVERIFY(!rig.find<QAbstractButton>("save")->isEnabled());
    }
    rig.click("replace");
    rig.click("save");
    QVERIFY(rig.settle());
    COMPARE_IMAGES(load(rig.folder / "old.png"), mean_of(frames, {0, 1}));

    rig.click("save_result");
    rig.type_name("missing/out.tif");
    rig.click("save");
    QVERIFY(rig.settle());
    QVERIFY(rig.messages(Severity::error).contains("Nothing was saved"));
  }

  void the_save_dialog_sets_depth_and_quality() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(2, kBatchShape);
    QVERIFY(rig.drop({rig.folder / "frames"}));
    for (const int quality : {20, 95}) {
      QVERIFY(rig.settle());
      rig.click("save_result");
      rig.type_name(QString("%1.jpg").arg(quality));
      rig.find<QSpinBox>("quality")->setValue(quality);
      rig.click("save");
    }
    QTest::keyClick(rig.find<QComboBox>("method"), Qt::Key_Down);
    QVERIFY(rig.settle());
    rig.click("save_result");
    rig.find<QComboBox>("depth")->setCurrentText("16-bit");
    rig.click("save");
    QVERIFY(rig.settle());
    const auto saved = rig.folder.path();
    QVERIFY(file_size(saved / "20.jpg") * 2 < file_size(saved / "95.jpg"));
    const Image sum = load(rig.proposed(".tif"));
    QCOMPARE(sum.type(), SampleType::u16);
    QCOMPARE(sum.at(50, 20, 1), frames[0].at(50, 20, 1) + frames[1].at(50, 20, 1));
    QVERIFY(rig.stayed_on_gpu());
  }

  void cancelling_leaves_no_stale_result_and_no_file() {
    WindowRig rig(test_gpu_driver(gpu_));
    const auto frames = rig.write_frames(3, kBatchShape);
    QVERIFY(rig.drop({rig.folder / "frames"}));
    QVERIFY(rig.settle());
    occupy_job_worker(rig);
    click_tick(rig, 0);
    QCOMPARE(rig.canvas().caution(), "Updating…");
    QVERIFY(!rig.find<QAbstractButton>("save_result")->isEnabled());
    QTRY_VERIFY(rig.find<QAbstractButton>("cancel")->isVisible());
    rig.click("cancel");
    QVERIFY(rig.settle());
    QVERIFY(rig.canvas().rendering().pixels.isNull());
    QVERIFY(!rig.find<QWidget>("progress")->isVisible());
    rig.click("stack_again");
    COMPARE_SCREEN(rig, mean_of(frames, {1, 2}));

    occupy_job_worker(rig);
    rig.click("save_result");
    rig.click("save");
    QTRY_VERIFY(rig.find<QAbstractButton>("cancel")->isVisible());
    rig.click("cancel");
    QVERIFY(rig.settle());
    QVERIFY(!std::filesystem::exists(rig.proposed(".tif")));
    QVERIFY(rig.messages(Severity::warning).contains("Saving was cancelled"));
  }
};

CAIRN_SUITE(WindowBatchTest, QApplication)
#include "window_batch_test.moc"
