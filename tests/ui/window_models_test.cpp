#include <QAbstractItemModelTester>
#include <QDir>
#include <QMimeData>
#include <QTest>

#include "core/platform/paths.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"
#include "ui/models/frame_list.hpp"
#include "ui/models/message_log.hpp"
#include "ui/models/quality_table.hpp"
#include "ui/models/viewport.hpp"
#include "ui/widgets/radius_control.hpp"

using namespace cairn;
using namespace cairn::ui;

namespace {

QString names(const FrameList& frames) {
  QStringList all;
  for (int row = 0; row < frames.rowCount(); ++row) all << frames.at(row).name();
  return all.join(", ");
}

}  // namespace

class WindowModelsTest : public QObject {
  Q_OBJECT

 private slots:
  void files_keep_natural_order_across_drops() {
    FrameList frames;
    const QAbstractItemModelTester tester(&frames);
    QCOMPARE(frames.add_files({"/a/10.tif", "/a/2.tif", "/a/2.tif"}), 2);
    QCOMPARE(frames.add_files({"/a/x.tif", "/a/3.tif", "/a/X.tif", "/a/1.tif", "/a/10.tif", "/b/0.tif"}), 5);
    QVERIFY(names(frames).startsWith("1.tif, 2.tif, 3.tif, 10.tif, "));
    QVERIFY(names(frames).endsWith(", 0.tif"));
    frames.remove({5, 0, 4, 2});
    QCOMPARE(names(frames), "2.tif, 10.tif, 0.tif");
  }

  void unticked_and_removed_pages_are_left_out() {
    FrameList frames;
    const QAbstractItemModelTester tester(&frames);
    frames.add_files({"/a.tif", "/b.tif"});
    const auto header = std::make_shared<FileHeader>(
        FileHeader{.path = "/a.tif", .axes = {2, 2}, .shapes = std::vector<Shape>(4, {8, 8})});
    frames.set_header(header);
    frames.set_header(header);
    QCOMPARE(frames.rowCount(), 5);
    QCOMPARE(frames.at(2).name(), "a.tif · z 1, t 2");
    QVERIFY(frames.has_two_axes());
    QVERIFY(frames.setData(frames.index(1), Qt::Unchecked, Qt::CheckStateRole));
    frames.set_ticked({4}, false);
    frames.remove({3});
    QVERIFY(frames.inputs() == (std::vector<Input>{{"/a.tif", {1, 3}}}));
  }

  void a_frame_set_aside_is_judged_again_by_the_next_job() {
    FrameList frames;
    const QAbstractItemModelTester tester(&frames);
    frames.add_files({"/a.tif", "/<b>.tif"});
    const int row = frames.row_of({"/<b>.tif"});
    frames.mark({{"/a.tif", {}, true, {}}, {"/<b>.tif", {}, false, "the file ends early"}});
    QCOMPARE(frames.used_count(), 1);
    QCOMPARE(frames.index(row).data(FrameList::kDetailRole).toString(), "The file ends early");
    QVERIFY(frames.index(row).data(Qt::ToolTipRole).toString().contains("&lt;b&gt;.tif"));
    QCOMPARE(std::ssize(frames.inputs()), 2);
    frames.mark({{"/<b>.tif", {}, true, {}}});
    QCOMPARE(frames.used_count(), 2);
  }

  void folders_keep_their_files_together() {
    Paths paths{"/a/b c/1.tif", "/a/b/2.tif", "/a/b10/1.tif", "/a/b2/1.tif", "/a/b/10.tif", "/a/b"};
    std::sort(paths.begin(), paths.end(), listed_before);
    QVERIFY(paths[0] == "/a/b" && paths[1] == "/a/b/2.tif" && paths[2] == "/a/b/10.tif");
    QVERIFY(std::ranges::find(paths, "/a/b2/1.tif") < std::ranges::find(paths, "/a/b10/1.tif"));
  }

  void quality_sorts_with_unmeasured_frames_last_and_follows_the_list() {
    FrameList frames;
    QualityTable table(frames);
    const QAbstractItemModelTester frames_tester(&frames);
    const QAbstractItemModelTester table_tester(&table);
    frames.add_files({"/1.tif", "/2.tif", "/3.tif"});
    frames.add_files({"/0.tif"}, Role::dark);
    const FrameList::Snapshot before = frames.snapshot();
    frames.mark(
        {{"/2.tif", {}, true, {}, {}, FrameQuality{9}}, {"/3.tif", {}, true, {}, {}, FrameQuality{10}}});
    const auto order = [&](Qt::SortOrder direction) {
      table.sort(QualityTable::kSharpness, direction);
      QString digits;
      for (int row = 0; row < table.rowCount(); ++row)
        digits += table.index(row, 0).data().toString().front();
      return digits;
    };
    QCOMPARE(order(Qt::AscendingOrder), "231");
    QCOMPARE(order(Qt::DescendingOrder), "321");
    frames.remove({3});
    QCOMPARE(order(Qt::DescendingOrder), "21");
    frames.restore(before);
    QCOMPARE(order(Qt::DescendingOrder), "123");
  }

  void routine_messages_never_bury_an_error() {
    MessageLog log;
    const QAbstractItemModelTester tester(&log);
    log.set_batch_folder(to_path("/night"));
    log.add(Severity::error, QDir::toNativeSeparators("/night/1.tif: damaged"));
    log.add(Severity::error, QDir::toNativeSeparators("/night/1.tif: damaged"));
    for (int count = 0; count < 9; ++count) log.add(Severity::note, QString::number(count), "stack");
    QCOMPARE(log.rowCount(), 2);
    QCOMPARE(log.index(0).data().toString(), "8");
    QCOMPARE(log.index(1).data().toString(), "1.tif: damaged");
    QCOMPARE(log.count(Severity::error), 1);
  }

  void the_log_is_bounded_and_drops_notes_first() {
    MessageLog log;
    log.set_batch_folder(to_path("/night"));
    log.add(Severity::error, QDir::toNativeSeparators("Left out /mnt/night/1.tif and /night/2.tif"));
    for (int count = 0; count < 3; ++count) {
      log.add(Severity::warning, "Too few frames");
      log.retire("Too few frames");
    }
    QCOMPARE(log.rowCount(), 2);
    for (int count = 0; count < 1000; ++count) log.add(Severity::note, QString::number(count));
    QCOMPARE(log.rowCount(), 300);
    QCOMPARE(log.index(298).data().toString(), "701");
    QCOMPARE(log.index(299).data().toString(),
             QDir::toNativeSeparators("Left out /mnt/night/1.tif and 2.tif"));
  }

  void a_calibration_files_pages_are_ticked_and_removed_together() {
    FrameList frames;
    frames.add_files({"/darks.tif"}, Role::dark);
    frames.set_header(std::make_shared<FileHeader>(
        FileHeader{.path = "/darks.tif", .axes = {3, 1}, .shapes = std::vector<Shape>(3, {8, 8})}));
    frames.set_ticked({1}, false);
    QVERIFY(frames.calibration().empty() && !frames.at(0).ticked && !frames.at(2).ticked);
    frames.remove({2});
    QCOMPARE(frames.rowCount(), 0);
  }

  void cairn_never_ticks_again_what_the_user_unticked() {
    FrameList frames;
    frames.add_files({"/1.tif"});
    frames.set_ticked({0}, false);
    frames.set_aside({{"/1.tif", {}, false, {{0, "it is clouded"}}}});
    frames.take_back_set_aside();
    QVERIFY(!frames.at(0).ticked);
  }

  void only_local_files_are_taken_from_a_drag() {
    QMimeData mime;
    mime.setData("text/uri-list",
                 "# note\r\nfile:///a%20b/caf%E9.tif\r\nhttp://example.com/c.tif\r\nfile:/d\r\n");
    QVERIFY(dropped_paths(mime) == (Paths{platform::path_spelt("/a b/caf\xE9.tif"), "/d"}));
  }

  void the_viewport_zooms_about_the_pointer_and_stays_on_the_image() {
    Viewport viewport;
    viewport.set_screen_size({1020, 800}, 10);
    viewport.set_image_size({70'000, 7000});
    QCOMPARE(viewport.visible_region().pixels(), 70'000 * 7000);
    QVERIFY(viewport.reduction() == 70 || viewport.reduction() == 69);
    const QPointF pointer(300, 410);
    const QPointF held = viewport.to_image(pointer);
    viewport.zoom_to(4, pointer);
    QVERIFY((viewport.to_screen(held) - pointer).manhattanLength() <= 1);
    QVERIFY(viewport.visible_region().width <= 256);
    viewport.pan({-1e9, -1e9});
    QVERIFY(viewport.pixel_at({1019, 799}) == QPoint(69'999, 6999));
    viewport.set_image_size({69'000, 6900});
    QCOMPARE(viewport.zoom(), 4);
    viewport.zoom_to(1e-9, pointer);
    QVERIFY(viewport.fitted());
    QVERIFY(!viewport.pixel_at({5, 400}));
  }

  void the_slider_reaches_every_radius_and_is_fine_at_small_ones() {
    for (int radius = 0; radius <= kMaxRadius; ++radius) {
      QCOMPARE(RadiusControl::radius_at(RadiusControl::position_of(radius)), radius);
    }
    QVERIFY(RadiusControl::position_of(20) > RadiusControl::position_of(kMaxRadius) / 4);
  }
};

CAIRN_SUITE(WindowModelsTest, QCoreApplication)
#include "window_models_test.moc"
