#include <QApplication>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QLabel>
#include <QListView>
#include <QMenu>
#include <QSplitter>

#include "core/engine/job.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"
#include "ui/base/theme.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

/// A user's folder as version 0.1 left it. tests/released/window_driver.cpp shows what the user did.
struct ReleasedHome {
  ReleasedHome() {
    for (const std::string name : {"dark.fits", "sky/0.fits", "sky/1.fits", "sky/2.fits", "sky/3.fits"})
      put(root / name, stored("stored/" + name));
    put(folders.state / "recovery/0.cairn", stored("window/0.cairn"));
    put(folders.config / "window.json",
        stored("window/window.json").replace("/tmp/cairn-released", root.generic_string().c_str()));
    std::filesystem::create_directory(root / "results");
  }

  static QByteArray stored(const std::string& name) {
    QFile file(":/released/" + QString::fromStdString(name));
    if (!file.open(QIODevice::ReadOnly)) throw std::logic_error(name + " is not compiled in");
    return file.readAll();
  }
  static void put(const std::filesystem::path& file, const QByteArray& bytes) {
    std::filesystem::create_directories(file.parent_path());
    write_file(file, bytes.toStdString());
  }

  ScratchFolder scratch;
  std::filesystem::path root = scratch.path();
  ui::UserFolders folders{root / ".config/cairn", root / ".local/state/cairn", root / ".cache/cairn"};
};

/// The work that was interrupted.
Recipe released_work(const std::filesystem::path& home) {
  Recipe work;
  for (const char* name : {"0.fits", "1.fits", "3.fits"}) work.inputs.push_back({home / "sky" / name});
  work.method = StackMethod::winsor;
  work.edits = {Morph{MorphOp::tophat, Footprint::diamond, 7}};
  work.rejection = {2.5, 2.5, 2};
  work.normalize = Normalize::gain;
  work.weight = Weighting::noise;
  work.align = Alignment::stars;
  work.reference = FrameKey{home / "sky/1.fits"};
  work.crop = Crop::common;
  work.calibration.darks = {home / "dark.fits"};
  work.keep_best = 90;
  return work;
}

}  // namespace

/// What the released window wrote opens whole.
class WindowReleasedTest : public QObject {
  Q_OBJECT

 private slots:
  void cleanup() { ui::theme::set_look(ui::theme::Look::dark); }

  void the_look_and_the_layout_come_back() {
    SKIP_ON_WINDOWS("Qt drops a size that was stored on a much smaller screen");
    const ReleasedHome home;
    WindowRig rig(nullptr, {}, home.folders);
    QVERIFY(rig.find<QAction>("light")->isChecked());
    QVERIFY(rig.drop({home.root / "sky"}) && rig.settle());
    QVERIFY(rig.find<QWidget>("crop")->isVisible());
    const QWidget* quality = rig.find<QWidget>("quality_panel");
    QVERIFY(quality->isVisible());
    QCOMPARE(quality->height(), 330);
    const QList<int> columns = rig.find<QSplitter>("columns")->sizes();
    QCOMPARE(columns.front(), 350);
    QCOMPARE(columns.back(), 380);
  }

  void the_size_comes_back() {
    SKIP_ON_WINDOWS("Qt drops a size that was stored on a much smaller screen");
    const ReleasedHome home;
    // The rig's own window takes the rig's size.
    WindowRig rig(nullptr);
    const ui::MainWindow window(rig.session, rig.viewer, {}, home.folders);
    QCOMPARE(window.height(), 700);
  }

  void recent_batches_and_folders_come_back() {
    const ReleasedHome home;
    const std::vector<ui::Paths> recent{{home.root / "dark.fits"}, {home.root / "sky"}};
    QVERIFY(ui::Preferences(home.folders.config).recent() == recent);

    WindowRig rig(nullptr, {}, home.folders);
    QString offered;
    QTimer::singleShot(0, &rig.window, [&] {
      auto* dialog = rig.find<QFileDialog>();
      offered = dialog->directory().path();
      dialog->reject();
    });
    rig.find<QAction>("add_images")->trigger();
    QCOMPARE(ui::to_path(offered), home.root);

    rig.find<QMenu>("recent")->actions().at(1)->trigger();
    QVERIFY(rig.settle());
    QCOMPARE(rig.find<QListView>("frames")->model()->rowCount(), 4);
  }

  void interrupted_work_comes_back() {
    const ReleasedHome home;
    WindowRig rig(nullptr, {}, home.folders);
    rig.click("restore_work");
    QVERIFY(rig.settle());
    QCOMPARE(rig.messages(ui::Severity::error), "");
    QCOMPARE(rig.text("scene"), "Night sky");
    QCOMPARE(rig.find<QComboBox>("method")->currentText(), "Winsorized clipping");
    QCOMPARE(rig.find<QComboBox>("reference")->currentText(), "1.fits");
    // Among so few frames these three leave no trace in the pixels.
    QCOMPARE(rig.find<QDoubleSpinBox>("threshold_box")->value(), 2.5);
    QCOMPARE(rig.find<QDoubleSpinBox>("grow_box")->value(), 2);
    QCOMPARE(rig.find<QDoubleSpinBox>("keep_best_box")->value(), 90);
    const QAbstractItemModel* list = rig.find<QListView>("frames")->model();
    const QModelIndexList unticked = list->match(list->index(0, 0), Qt::DisplayRole, "2.fits");
    QCOMPARE(unticked.size(), 1);
    QCOMPARE(unticked.front().data(Qt::CheckStateRole).toInt(), Qt::Unchecked);

    // It goes where the last result went, and like that one carries no recipe.
    rig.click("save_result");
    rig.type_name("again.tif");
    if (rig.find<QAbstractButton>("save_stretch")->isChecked()) rig.click("save_stretch");
    rig.click("save");
    QVERIFY(rig.settle());
    const Image saved = load(home.root / "results/again.tif");
    QVERIFY(saved.metadata.recipe.empty());
    Report report;
    save_stack(released_work(home.root), {home.root / "wanted.tif"}, {rig.devices}, report);
    COMPARE_IMAGES(saved, load(home.root / "wanted.tif"));
  }
};

CAIRN_SUITE(WindowReleasedTest, QApplication)
#include "window_released_test.moc"
