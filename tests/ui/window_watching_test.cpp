#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"
#include "ui/flows/watching.hpp"

using namespace cairn;
using namespace cairn::test;

class WindowWatchingTest : public QObject {
  Q_OBJECT

  static bool has_listed(WindowRig& rig, int frames) {
    return wait_until([&] { return rig.session.frames().rowCount() == frames; }) && rig.settle();
  }

 private slots:
  void a_watched_folder_gives_its_frames_as_they_come() {
    WindowRig rig(nullptr);
    std::vector<Image> frames = rig.write_frames(2, {40, 30, 1, SampleType::u16});
    ui::Watching watching(rig.session, nullptr);
    watching.start(rig.folder / "frames");
    QVERIFY(wait_until([&] { return rig.session.frames().rowCount() == 2; }) && rig.settle());
    save_image(rig.frame_path(3), frames.emplace_back(random_image(frames[0].shape(), 33)));
    QVERIFY(wait_until([&] { return rig.session.frames().rowCount() == 3; }) && rig.settle());
    COMPARE_IMAGES(*rig.session.result().image, mean_of(frames, {0, 1, 2}));
  }

  void a_late_frame_is_averaged_into_the_picture_before_the_exact_stack_is_made() {
    WindowRig rig(nullptr);
    const std::vector<Image> frames = rig.write_frames(8, {40, 30, 1, SampleType::u16});
    ui::Watching watching(rig.session, nullptr);
    watching.start(rig.folder / "frames");
    QVERIFY(has_listed(rig, 8));
    rig.session.document().change(
        {}, [](Recipe& recipe) { recipe.method = StackMethod::median; }, Setting::method);
    QVERIFY(rig.settle());
    const std::shared_ptr<const Image> before = rig.session.result().image;
    std::shared_ptr<const Image> grown;
    const QObject listener;
    connect(&rig.session.scheduler(), &ui::Scheduler::result_changed, &listener, [&] {
      if (rig.session.result().state == ui::Source::State::working) grown = rig.session.result().image;
    });

    const Image late = random_image(frames[0].shape(), 33);
    save_image(rig.frame_path(9), late);
    QVERIFY(has_listed(rig, 9));
    for (int y = 0; y < late.height(); ++y) {
      for (int x = 0; x < late.width(); ++x) {
        QVERIFY(std::abs(grown->at(x, y, 0) - (8 * before->at(x, y, 0) + late.at(x, y, 0)) / 9) < 0.51);
        std::vector<double> all{late.at(x, y, 0)};
        for (const Image& frame : frames) all.push_back(frame.at(x, y, 0));
        std::ranges::sort(all);
        QCOMPARE(rig.session.result().image->at(x, y, 0), all[4]);
      }
    }

    QCOMPARE(rig.session.document().state().lights_looked_at, 8);
    watching.stop();
    QVERIFY(rig.settle());
    QCOMPARE(rig.session.document().state().lights_looked_at, 9);
  }

  void a_late_frame_whose_name_gives_another_channel_begins_a_group() {
    WindowRig rig(nullptr);
    const std::vector<Image> frames = rig.write_frames(1, {40, 30, 1, SampleType::u16});
    std::filesystem::remove(rig.frame_path(1));
    const auto write = [&](const std::string& name) { save_image(rig.folder / "frames" / name, frames[0]); };
    for (int number = 1; number <= 8; ++number) write("x_w1_0" + std::to_string(number) + ".tif");
    ui::Watching watching(rig.session, nullptr);
    watching.start(rig.folder / "frames");
    QVERIFY(has_listed(rig, 8));
    write("x_w2_01.tif");
    QVERIFY(wait_until([&] { return rig.session.document().group_count() == 2; }) && rig.settle());
  }

  void a_late_frame_of_another_kind_begins_a_group() {
    WindowRig rig(nullptr);
    rig.write_frames(8, {40, 30, 1, SampleType::u16});
    ui::Watching watching(rig.session, nullptr);
    watching.start(rig.folder / "frames");
    QVERIFY(has_listed(rig, 8));
    save_image(rig.frame_path(9), random_image({50, 30, 1, SampleType::u16}, 33));
    QVERIFY(wait_until([&] { return rig.session.document().group_count() == 2; }) && rig.settle());
  }
};

CAIRN_SUITE(WindowWatchingTest, QApplication)
#include "window_watching_test.moc"
