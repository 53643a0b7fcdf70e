#include <QProcess>
#include <QSignalSpy>
#include <csignal>

#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"
#include "tests/ui/window_rig.hpp"
#include "tests/ui/window_scenes.hpp"
#include "ui/application.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr Shape kEndingShape{40, 30, 1, SampleType::u16};

/// Opens the work that the last window with these folders left.
std::unique_ptr<WindowRig> restored(const ui::UserFolders& folders) {
  auto rig = std::make_unique<WindowRig>(nullptr, Resources{}, folders);
  rig->click("restore_work");
  if (!rig->settle()) throw std::runtime_error("the window stayed busy");
  return rig;
}

}  // namespace

/// However the window ends, files stay whole and the work can be had back.
class WindowEndingTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { use_bare_look(); }

  void work_that_is_cut_short_at_any_stage_comes_back_with_the_same_result() {
    const ScratchFolder night;
    write_sky(night / "frames", 3);
    // Until its header has been read, the list shows it among the lights.
    save_image(night / "frames" / "dark.tif", constant_image({400, 300, 1, SampleType::u16}, 100));
    std::shared_ptr<const Image> undisturbed;
    {
      WindowRig rig(nullptr);
      QVERIFY(rig.drop({night / "frames"}) && rig.settle());
      QCOMPARE(rig.session.frames().count(Role::dark), 1);
      undisturbed = rig.session.result().image;
    }
    for (const QString stage : {"listed", "Looking at the frames", "Aligning", "stacked"}) {
      const Home home;
      {
        WindowRig rig(nullptr, {}, home.folders);
        const auto end_in = [&](const QString& now) {
          if (now == stage) rig.window.close_and_keep_work();
        };
        const QObject listener;
        connect(&rig.session.scanner(), &ui::FrameScanner::listed, &listener, [&] { end_in("listed"); });
        connect(&rig.session.jobs(), &ui::JobRunner::progressed, &listener, end_in);
        connect(&rig.session.jobs(), &ui::JobRunner::became_idle, &listener, [&] { end_in("stacked"); });
        QVERIFY(rig.drop({night / "frames"}));
        QVERIFY2(wait_until([&] { return !rig.window.isVisible(); }), qPrintable(stage));
      }
      const auto next = restored(home.folders);
      QVERIFY2(next->session.result().image, qPrintable(stage));
      COMPARE_IMAGES_IN(*next->session.result().image, *undisturbed, stage.toStdString());
    }
    QCOMPARE(count_entries(night / "frames"), 4);
  }

  void a_recipes_own_settings_come_back_too() {
    const Home home;
    const auto frames = write_noise(home.scratch / "frames", 3, kEndingShape);
    Recipe recipe{.inputs = {}, .method = StackMethod::min, .edits = {}};
    for (const char* name : {"1.tif", "2.tif", "3.tif"})
      recipe.inputs.push_back({home.scratch / "frames" / name});
    save_recipe(home.scratch / "by hand.cairn", {recipe});
    {
      WindowRig rig(nullptr, {}, home.folders);
      QVERIFY(rig.drop({home.scratch / "by hand.cairn"}) && rig.settle());
      rig.click("grey");
      rig.window.close_and_keep_work();
    }
    const auto next = restored(home.folders);
    QCOMPARE(next->session.settings().method, StackMethod::min);
    QVERIFY(next->session.settings().edits == std::vector<Edit>{Grey{}});
  }

  void stopping_a_save_keeps_the_old_file_and_the_work() {
    const Home home;
    const auto frames = write_noise(home.scratch / "frames", 2, kEndingShape);
    const auto old = home.scratch / "frames" / "old.png";
    write_file(old, "precious");
    {
      WindowRig rig(nullptr, {}, home.folders);
      QVERIFY(rig.drop({home.scratch / "frames" / "1.tif", home.scratch / "frames" / "2.tif"}) &&
              rig.settle());
      // This save stands still in the middle of its file.
      const auto stand_still = [old, image = rig.session.result().image](const JobContext& context, Report&) {
        const auto page = [&](std::int64_t index) {
          if (index == 1) wait_for_stop(context.stop);
          return image;
        };
        save_frames(old.parent_path() / "pages.tif", {2, 1}, page, {}, {}, context.stop);
      };
      rig.session.jobs().run("Saving", {}, stand_still, [](const ui::Outcome&) {});
      rig.session.exporter().save_result({.path = old, .save = {.overwrite = true}});
      QVERIFY(wait_until([&] { return count_entries(old.parent_path()) == 4; }));
      QVERIFY(!rig.window.close());
      rig.click("keep_saving");
      QVERIFY(rig.window.isVisible() && rig.session.exporter().saving() && !rig.window.close());
      rig.click("stop_saving");
      QVERIFY(wait_until([&] { return !rig.window.isVisible(); }));
    }
    QCOMPARE(read_file(old), "precious");
    QCOMPARE(count_entries(old.parent_path()), 3);
    COMPARE_IMAGES(*restored(home.folders)->session.result().image, mean_of(frames, {0, 1}));
  }

  void changes_during_the_last_save_are_asked_about() {
    WindowRig rig(nullptr);
    rig.write_frames(2, kEndingShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle() && !rig.window.close());
    rig.click("save_result_first");
    QVERIFY(rig.settle());
    rig.click("save");
    rig.click("grey");
    QVERIFY(rig.settle() && rig.window.isVisible());
    QVERIFY(rig.find<QWidget>("unsaved_question")->isVisible());
  }

  void saving_each_frame_does_not_count_as_saving_the_stack() {
    WindowRig rig(nullptr);
    rig.write_frames(2, kEndingShape);
    QVERIFY(rig.drop({rig.folder / "frames"}) && rig.settle());
    rig.session.exporter().save_each_frame({rig.folder / "each"});
    QVERIFY(rig.settle() && count_entries(rig.folder / "each") == 2);
    QVERIFY(!rig.window.close());
  }

  void exceptions_reach_no_further_than_their_thread() {
    ui::Worker worker;
    QStringList errors;
    const auto note = [&](const ui::Outcome& outcome) { errors << outcome.error; };
    worker.post([](const std::stop_token&) { throw std::bad_alloc(); }, note);
    worker.post([](const std::stop_token&) { throw 7; }, note);
    worker.post([](const std::stop_token&) {}, note);
    QVERIFY(wait_until([&] { return worker.idle(); }));
    QVERIFY(errors.at(0).contains("not enough memory") && !errors.at(1).isEmpty() && errors.at(2).isEmpty());

    QSignalSpy broke(qobject_cast<ui::Application*>(qApp), &ui::Application::broke);
    worker.post([](const std::stop_token&) {}, [](const ui::Outcome&) { throw std::bad_alloc(); });
    QVERIFY(wait_until([&] { return !broke.isEmpty(); }));
    QCOMPARE(broke.front().front().toString(), errors.at(0));
  }

  void a_signal_ends_the_program_and_keeps_the_work_data() {
    QTest::addColumn<int>("number");
    QTest::newRow("SIGINT") << SIGINT;
    QTest::newRow("SIGTERM") << SIGTERM;
  }

  void a_signal_ends_the_program_and_keeps_the_work() {
    SKIP_ON_WINDOWS("a window gets no signals on Windows");
    QFETCH(int, number);
    const ScratchFolder home;
    const auto frames = write_noise(home / "frames", 2, kEndingShape);
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"})
      environment.insert(variable, ui::display_text(home.path().string()));
    QProcess program;
    program.setProcessEnvironment(environment);
    program.start(QCoreApplication::applicationDirPath() + "/../../bin/cairn-gui",
                  {ui::display_text((home / "frames").string())});
    QVERIFY(program.waitForStarted());
    QVERIFY(wait_until([&] { return std::filesystem::exists(home / "cairn" / "recovery" / "0.cairn"); }));
    QVERIFY(program.state() == QProcess::Running);
    QVERIFY(send_signal(program.processId(), number));
    QVERIFY(program.waitForFinished(60'000));
    QCOMPARE(program.exitStatus(), QProcess::NormalExit);
    QVERIFY2(program.exitCode() == 130, program.readAllStandardError());
    COMPARE_IMAGES(*restored({.state = home / "cairn"})->session.result().image, mean_of(frames, {0, 1}));
  }
};

CAIRN_SUITE(WindowEndingTest, ui::Application)
#include "window_ending_test.moc"
