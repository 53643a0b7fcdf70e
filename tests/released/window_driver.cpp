// Preloaded into the released cairn-gui by record.py. It works the widgets as a user would, and then ends the
// program with the work unsaved. window_released_test.cpp expects what is done here.

#include <unistd.h>
#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QListView>
#include <QMainWindow>
#include <QSplitter>
#include <QTimer>
#include <csignal>

namespace {

/// Far longer than any step's work on these tiny frames.
constexpr int kStepMilliseconds = 1500;

QMainWindow* main_window() {
  for (QWidget* widget : QApplication::topLevelWidgets()) {
    if (auto* window = qobject_cast<QMainWindow*>(widget)) return window;
  }
  qFatal("There is no window.");
}

template <class Part>
Part* part(const char* name) {
  auto* found = main_window()->findChild<Part*>(name);
  if (found == nullptr) qFatal("There is no %s.", name);
  return found;
}

void answer_file_dialog(const QString& name) {
  QDialog* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
  if (dialog == nullptr) qFatal("There is no file dialog.");
  dialog->findChild<QLineEdit*>("fileNameEdit")->setText(QDir::current().filePath(name));
  dialog->accept();
}

void arrange_window() {
  for (const char* action : {"light", "frame_quality"}) part<QAction>(action)->trigger();
  part<QAbstractButton>("more")->click();
  main_window()->resize(1400, 700);
}

void drag_splitters() {
  auto* columns = part<QSplitter>("columns");
  columns->setSizes({350, columns->width() - 732, 380});
  auto* rows = columns->findChild<QSplitter*>();
  rows->setSizes({rows->height() - 331, 330});
}

void save_without_recipe() {
  part<QLineEdit>("name")->setText(QDir::current().filePath("results/first.tif"));
  part<QAbstractButton>("embed_recipe")->click();
  part<QAbstractButton>("save")->click();
}

void change_settings() {
  part<QComboBox>("method")->setCurrentText("Winsorized clipping");
  part<QComboBox>("normalize")->setCurrentText("Match by scaling");
  part<QComboBox>("crop")->setCurrentText("To what all cover");
  part<QComboBox>("operation")->setCurrentText("Top-hat");
  part<QComboBox>("shape")->setCurrentText("Diamond");
  part<QSpinBox>("radius_box")->setValue(7);
  part<QDoubleSpinBox>("threshold_box")->setValue(2.5);
  part<QDoubleSpinBox>("grow_box")->setValue(2);
  part<QDoubleSpinBox>("keep_best_box")->setValue(90);
}

QModelIndex row_of(const char* name) {
  const QAbstractItemModel* list = part<QListView>("frames")->model();
  return list->match(list->index(0, 0), Qt::DisplayRole, name).at(0);
}

void choose_frames() {
  auto* list = part<QListView>("frames");
  list->model()->setData(row_of("2.fits"), Qt::Unchecked, Qt::CheckStateRole);
  list->setCurrentIndex(row_of("1.fits"));
}

void start() {
  const std::vector<void (*)()> steps{
      [] { part<QAction>("add_folder")->trigger(); },
      [] { answer_file_dialog("sky"); },
      [] { part<QAction>("add_images")->trigger(); },
      [] { answer_file_dialog("dark.fits"); },
      arrange_window,
      drag_splitters,
      [] { part<QAction>("save_result")->trigger(); },
      save_without_recipe,
      change_settings,
      choose_frames,
      [] { part<QAction>("use_as_reference")->trigger(); },
      [] { kill(getpid(), SIGTERM); },
  };
  int delay = 0;
  for (const auto step : steps) QTimer::singleShot(delay += kStepMilliseconds, Qt::PreciseTimer, qApp, step);
}

void start_with_event_loop() {
  QMetaObject::invokeMethod(qApp, start, Qt::QueuedConnection);
}

}  // namespace

Q_COREAPP_STARTUP_FUNCTION(start_with_event_loop)
