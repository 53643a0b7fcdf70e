#include <QClipboard>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QScopeGuard>

#include "core/recipe/inputs.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"
#include "tests/ui/window_rig.hpp"
#include "tests/ui/window_scenes.hpp"
#include "ui/application.hpp"

using namespace cairn;
using namespace cairn::test;
using ui::Severity;

namespace {

constexpr Shape kFilesShape{60, 40, 1, SampleType::u16};

/// Replaces a file, with a time that differs even on a coarse clock.
void replace_frame(const std::filesystem::path& path, const Image& image) {
  const auto before = std::filesystem::last_write_time(path);
  if (kOnWindows) {
    // Wine lets nothing take the name of an open file.
    const ScratchFolder aside;
    save_image(aside / path.filename(), image);
    write_file(path, read_file(aside / path.filename()));
  } else {
    save_image(path, image, {.overwrite = true});
  }
  std::filesystem::last_write_time(path, before + std::chrono::seconds(5));
}

/// The newest message, once the save has ended.
QString save_over(WindowRig& rig, Output output) {
  output.save.overwrite = true;
  rig.session.exporter().save_result(output);
  return rig.settle() ? rig.session.log().messages().front().text : "the window stayed busy";
}

}  // namespace

/// What the disk does to the window: it fills, refuses, and changes files that are in the list.
class WindowFilesTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { use_bare_look(); }

  void a_full_disk_keeps_the_old_file_and_the_window() {
    SKIP_ON_WINDOWS("Windows cannot limit a file's size");
    WindowRig rig(nullptr);
    const auto frames = rig.write_frames(2, kFilesShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    std::filesystem::create_directory(rig.folder / "out");
    for (const char* name : {"old.tif", "old.fits", "old.png", "old.jpg", "old.bmp", "old.cairn"}) {
      const auto old = rig.folder / "out" / name;
      write_file(old, "precious");
      {
        const Limit limit(Limit::file_size, 200);
        if (has_recipe_extension(old)) {
          rig.session.exporter().save_recipe_as(old, {});
        } else {
          rig.session.exporter().save_result({.path = old, .save = {.overwrite = true}});
        }
        QVERIFY(rig.settle());
      }
      const QString error = rig.messages(Severity::error).section('\n', 0, 0);
      QVERIFY2(error.contains(name) && error.endsWith("Nothing was saved."), qPrintable(error));
      QCOMPARE(read_file(old), "precious");
    }
    QCOMPARE(count_entries(rig.folder / "out"), 6);
    QVERIFY(rig.session.document().unsaved());
    QVERIFY(save_over(rig, {rig.folder / "out" / "old.tif"}).startsWith("Saved"));
    COMPARE_IMAGES(load(rig.folder / "out" / "old.tif"), mean_of(frames, {0, 1}));
  }

  void a_read_only_folder_is_named() {
    SKIP_ON_WINDOWS("Wine has no read-only folders");
    using std::filesystem::perms;
    WindowRig rig(nullptr);
    rig.write_frames(2, kFilesShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    std::filesystem::create_directory(rig.folder / "out");
    for (const auto& path : {rig.folder.path(), rig.folder / "frames", rig.frame_path(1), rig.frame_path(2)})
      std::filesystem::permissions(path, perms::all);
    std::filesystem::permissions(rig.folder / "out", perms(0555));
    QString error;
    if (!run_without_root([&] { error = save_over(rig, {rig.folder / "out" / "stack.tif"}); }))
      QSKIP("Root cannot become another user here");
    QVERIFY2(error.contains("read-only") && error.endsWith("Nothing was saved."), qPrintable(error));
    QVERIFY(std::filesystem::is_empty(rig.folder / "out") && rig.session.document().unsaved());
  }

  void no_listed_file_is_replaced_by_any_name() {
    WindowRig rig(nullptr);
    rig.write_frames(3, kFilesShape);
    const auto dark = rig.folder / "darks" / "1.tif";
    std::filesystem::create_directory(dark.parent_path());
    save_image(dark, constant_image(kFilesShape, 5));
    QVERIFY(rig.drop({dark, rig.folder / "frames"}) && rig.settle());
    rig.session.frames().set_ticked({0, 3}, false);
    QVERIFY(rig.settle() && rig.session.document().recipe().calibration.empty());
    for (const auto& listed : {rig.frame_path(1), rig.frame_path(3), dark}) {
      const std::string before = read_file(listed);
      const ScratchFolder links;
      make_soft_link(listed, links / "soft.tif");
      std::filesystem::create_hard_link(listed, links / "hard.tif");
      for (const char* link : {"soft.tif", "hard.tif"})
        QVERIFY(save_over(rig, {links / link}).contains("one of the inputs"));
      QCOMPARE(read_file(listed), before);
    }
    rig.session.log().clear();
    rig.session.exporter().save_each_frame({.path = dark.parent_path(), .save = {.overwrite = true}});
    QVERIFY(rig.settle() && rig.messages(Severity::error).contains("one of the inputs"));
    COMPARE_IMAGES(load(dark), constant_image(kFilesShape, 5));
  }

  void a_frame_that_changed_is_stacked_again_before_anything_is_saved() {
    WindowRig rig(nullptr);
    auto frames = rig.write_frames(2, kFilesShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    const auto saved = rig.folder / "stack.tif";
    int seed = 10;
    for (const Output& output : {Output{saved}, Output{saved, SampleType::f32}}) {
      frames[1] = random_image(kFilesShape, ++seed);
      replace_frame(rig.frame_path(2), frames[1]);
      rig.session.log().clear();
      save_over(rig, output);
      QVERIFY2(rig.messages(Severity::error).startsWith("2.tif: it has changed"),
               qPrintable(rig.messages(Severity::error)));
      QVERIFY(!std::filesystem::exists(saved));
      COMPARE_SCREEN(rig, mean_of(frames, {0, 1}));
    }
    QVERIFY(save_over(rig, {saved}).startsWith("Saved"));
    COMPARE_IMAGES(load(saved), mean_of(frames, {0, 1}));
    StoredRecipe carried = open_recipe(saved);
    QVERIFY(check_inputs(carried).empty());
  }

  void an_unticked_file_may_change_without_holding_up_a_save() {
    WindowRig rig(nullptr);
    const auto frames = rig.write_frames(3, kFilesShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.session.frames().set_ticked({2}, false);
    QVERIFY(rig.settle());
    replace_frame(rig.frame_path(3), random_image(kFilesShape, 10));
    QVERIFY(save_over(rig, {rig.folder / "stack.tif"}).startsWith("Saved"));
    COMPARE_IMAGES(load(rig.folder / "stack.tif"), mean_of(frames, {0, 1}));
  }

  void no_alignment_outlives_its_frames_content() {
    WindowRig rig(nullptr);
    const auto frames = write_sky(rig.folder / "frames", 4);
    QVERIFY(rig.drop({rig.frame_path(1), rig.frame_path(2), rig.frame_path(3)}) && rig.settle());
    rig.session.document().set_reference(0);
    QVERIFY(rig.settle());
    rig.session.exporter().save_recipe_as(rig.folder / "before.cairn", {});
    QVERIFY(rig.settle());
    replace_frame(rig.frame_path(3), frames[3]);
    rig.session.exporter().save_recipe_as(rig.folder / "after.cairn", {});
    QVERIFY(rig.settle());
    QVERIFY(open_recipe(rig.folder / "after.cairn").recipe.findings == Findings());

    replace_frame(rig.frame_path(3), frames[2]);
    QVERIFY(rig.drop({rig.folder / "before.cairn"}) && rig.settle());
    const auto shift = [&] { return qRound(rig.session.frames().at(2).figures.shift.value_or(0)); };
    QCOMPARE(shift(), 2 * kSkyDrift);
    rig.find<QAction>("clear")->trigger();
    replace_frame(rig.frame_path(3), frames[3]);
    rig.click("undo");
    QVERIFY(rig.settle());
    QCOMPARE(shift(), 3 * kSkyDrift);
  }

  void without_a_frame_the_result_on_screen_is_saved_or_nothing() {
    SKIP_ON_WINDOWS("under Wine a removed file stays while it is open");
    WindowRig rig(nullptr);
    const auto frames = rig.write_frames(4, kFilesShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.session.frames().set_ticked({3}, false);
    QVERIFY(rig.settle());
    const auto saved = rig.folder / "stack.tif";
    std::filesystem::remove(rig.frame_path(4));
    QVERIFY(save_over(rig, {saved, SampleType::f32}).startsWith("Saved"));
    QCOMPARE(rig.messages(Severity::warning), "");

    const std::string before = read_file(saved);
    const Image floats = load(saved);
    std::filesystem::remove(rig.frame_path(2));
    QVERIFY(save_over(rig, {.path = saved, .aligned_folder = rig.folder / "each"})
                .contains("2.tif: it has gone"));
    QCOMPARE(read_file(saved), before);
    QVERIFY(save_over(rig, {saved, SampleType::f32}).startsWith("Saved"));
    COMPARE_IMAGES(load(saved), floats);
    QVERIFY(save_over(rig, {saved}).startsWith("Saved"));
    QVERIFY(rig.messages(Severity::warning).contains("2.tif has gone"));
    COMPARE_IMAGES(load(saved), mean_of(frames, {0, 1, 2}));
  }

  void the_best_frames_stay_the_same_once_the_others_have_gone() {
    SKIP_ON_WINDOWS("under Wine a removed file stays while it is open");
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 4);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.click("more");
    rig.find<QDoubleSpinBox>("keep_best_box")->setValue(50);
    QVERIFY(rig.settle());
    Report report;
    DevicePool devices(nullptr);
    const auto wanted = stack_in_float(rig.session.document().recipe(), {devices}, report);
    QCOMPARE(std::ranges::count(report.frames, false, &FrameReport::used), 2);
    for (const FrameReport& frame : report.frames) {
      if (!frame.used) std::filesystem::remove(frame.path);
    }
    QVERIFY(save_over(rig, {rig.folder / "stack.fits"}).startsWith("Saved"));
    QVERIFY(rig.messages(Severity::warning).contains("has gone"));
    COMPARE_IMAGES(load(rig.folder / "stack.fits"), *wanted);
  }

  void one_page_of_a_result_is_never_saved_for_all() {
    SKIP_ON_WINDOWS("under Wine a removed file stays while it is open");
    WindowRig rig(nullptr);
    std::vector<Image> pages;
    pages.reserve(6);
    for (int page = 0; page < 6; ++page) pages.push_back(constant_image(kFilesShape, 100 * page));
    const auto movie = rig.folder / "movie.tif";
    save_pages(movie, {3, 2}, pages);
    QVERIFY(rig.drop({movie}) && rig.settle());
    const auto saved = rig.folder / "stack.tif";
    QVERIFY(save_over(rig, {saved}).startsWith("Saved"));
    QCOMPARE(open_image(saved)->info().axes.frames(), 2);
    std::filesystem::remove(movie);
    QVERIFY(save_over(rig, {saved}).contains("movie.tif: it has gone"));
    QCOMPARE(open_image(saved)->info().axes.frames(), 2);
  }

  void undoing_the_drop_of_the_dark_on_screen_shows_a_light() {
    WindowRig rig(nullptr);
    rig.write_frames(2, kFilesShape);
    save_image(rig.folder / "master_dark.tif", constant_image(kFilesShape, 9));
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    QVERIFY(rig.drop({rig.folder / "master_dark.tif"}) && rig.settle());
    const int dark = rig.session.frames().row_of({rig.folder / "master_dark.tif"});
    QCOMPARE(dark, 2);
    QVERIFY(!rig.session.frames().at(dark).is_light());
    rig.viewer.show_frame(dark);
    QVERIFY(rig.settle());
    rig.find<QAction>("undo")->trigger();
    QVERIFY(rig.settle());
    QCOMPARE(rig.viewer.current_row(), 0);
    QCOMPARE(rig.find<QLabel>("frame_count")->text(), "2 of 2 used");
  }

  void a_save_repeats_the_warning_about_clipping() {
    WindowRig rig(nullptr);
    std::filesystem::create_directory(rig.folder / "frames");
    Image bright = constant_image(kFilesShape, 50'000);
    std::fill_n(bright.samples<std::uint16_t>().begin(), 50, 60'000);
    save_image(rig.frame_path(1), bright);
    Image dim = constant_image(kFilesShape, 1000);
    std::fill_n(dim.samples<std::uint16_t>().begin(), 50, 60'000);
    save_image(rig.frame_path(2), dim);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.click("more");
    rig.choose("normalize", "Match by adding");
    QVERIFY(rig.settle());
    rig.session.log().clear();
    QVERIFY(save_over(rig, {rig.folder / "stack.tif"}).startsWith("Saved"));
    QVERIFY(!rig.session.jobs().stage_seconds().contains("stack"));
    QVERIFY2(rig.messages(Severity::warning).startsWith("50 samples were clipped"),
             qPrintable(rig.messages(Severity::warning)));
  }

  void the_copied_command_names_the_reference_in_use() {
    WindowRig rig(nullptr);
    write_sky(rig.folder / "frames", 3);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    const QString reference =
        ui::display_text(rig.session.scheduler().findings().reference.value_or(FrameKey{}).path.string());
    rig.find<QAction>("copy_command")->trigger();
    QVERIFY(wait_until([&] { return rig.messages(Severity::note).contains("Copied"); }));
    QVERIFY2(QApplication::clipboard()->text().contains("--reference " + reference),
             qPrintable(QApplication::clipboard()->text()));
  }

  void a_file_is_never_taken_for_a_light_before_its_header_is_read() {
    WindowRig rig(nullptr);
    rig.write_frames(1, kFilesShape);
    save_image(rig.folder / "frames" / "dark.tif", constant_image(kFilesShape, 5));
    ui::FrameList& frames = rig.session.frames();
    frames.add_files({rig.frame_path(1), rig.folder / "frames" / "dark.tif"});
    rig.session.exporter().save_recipe_as(rig.folder / "early.cairn", {});
    QVERIFY(rig.settle() && rig.messages(Severity::error).contains("still being read"));
    QVERIFY(!std::filesystem::exists(rig.folder / "early.cairn"));

    // Undo cancels the scan that is under way.
    rig.session.scanner().read_missing_headers();
    const ui::Document::Snapshot unread = rig.session.document().snapshot();
    rig.session.document().restore(unread);
    QVERIFY(rig.settle());
    QCOMPARE(frames.count(Role::dark), 1);
  }

  void a_mended_file_is_not_shown_as_used_until_it_is() {
    WindowRig rig(nullptr);
    const auto frames = rig.write_frames(2, kFilesShape);
    const auto dark = rig.folder / "frames" / "dark.tif";
    write_file(dark, "not yet copied");
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    replace_frame(dark, constant_image(kFilesShape, 5));
    rig.session.scheduler().restack();
    QVERIFY(rig.settle() && !rig.session.frames().at(2).used());
    COMPARE_IMAGES(*rig.session.result().image, mean_of(frames, {0, 1}));
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    QVERIFY(rig.session.frames().at(2).used());
    QCOMPARE(rig.session.result().image->at(3, 3), mean_of(frames, {0, 1}).at(3, 3) - 5);
  }
};

CAIRN_SUITE(WindowFilesTest, ui::Application)
#include "window_files_test.moc"
