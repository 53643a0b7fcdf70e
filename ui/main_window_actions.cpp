// What each of MainWindow's actions does.

#include <QAction>
#include <QFileDialog>
#include <QMenuBar>

#include "ui/base/text.hpp"
#include "ui/base/theme.hpp"
#include "ui/flows/opening.hpp"
#include "ui/flows/saving.hpp"
#include "ui/flows/watching.hpp"
#include "ui/main_window.hpp"
#include "ui/session/history.hpp"
#include "ui/widgets/about_dialog.hpp"
#include "ui/widgets/empty_pane.hpp"
#include "ui/widgets/group_panel.hpp"
#include "ui/widgets/manual_dialog.hpp"
#include "ui/widgets/preview_pane.hpp"
#include "ui/widgets/quality_panel.hpp"
#include "ui/widgets/settings_panel.hpp"
#include "ui/widgets/shortcuts_dialog.hpp"
#include "ui/widgets/workspace.hpp"

namespace cairn::ui {
namespace {

constexpr double kZoomStep = 1.5;

void open_once(QDialog* dialog) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->open();
}

}  // namespace

void MainWindow::on(QAction* action, const std::function<void()>& handle) {
  connect(action, &QAction::triggered, this, handle);
}

void MainWindow::connect_file_actions() {
  on(actions_.add_images, [this] { opening_->choose_images(); });
  on(actions_.add_folder, [this] { opening_->choose_folder(); });
  auto* watching = new Watching(session_, this);
  actions_.watch_folder->setCheckable(true);
  connect(watching, &Watching::changed, actions_.watch_folder, &QAction::setChecked);
  connect(actions_.clear, &QAction::triggered, watching, &Watching::stop);
  on(actions_.watch_folder, [this, watching] {
    const QString folder = actions_.watch_folder->isChecked()
                               ? QFileDialog::getExistingDirectory(this, tr("Watch a folder"))
                               : QString();
    folder.isEmpty() ? watching->stop() : watching->start(to_path(folder));
  });
  on(actions_.try_sample, [this] { session_.add_sample(); });
  on(actions_.open_recipe, [this] { opening_->choose_recipe(); });
  on(actions_.open_from_image, [this] { opening_->choose_image_with_recipe(); });
  on(actions_.save_result, [this] { saving_->ask_to_save(SaveDialog::Kind::result); });
  on(actions_.save_all, [this] { saving_->ask_to_save(SaveDialog::Kind::all); });
  connect(&workspace_->groups(), &GroupPanel::save_all_wanted, actions_.save_all, &QAction::trigger);
  connect(&workspace_->groups(), &GroupPanel::composite_wanted, saving_, &Saving::ask_to_make_composite);
  connect(saving_, &Saving::composite_made, this, [this, watching](const std::filesystem::path& file) {
    watching->stop();
    // The messages stay, since they are about the stacks in it.
    session_.document().start_afresh();
    open({file});
  });
  on(actions_.save_each, [this] { saving_->ask_to_save(SaveDialog::Kind::each); });
  on(actions_.save_recipe, [this] { saving_->ask_to_save_recipe(); });
  on(actions_.copy_command, [this] { saving_->copy_command(); });
  on(actions_.quit, [this] { close(); });
  on(actions_.clear, [this] { session_.clear(); });
  on(actions_.cancel, [this] { session_.scheduler().cancel(); });
  connect(&workspace_->settings(), &SettingsPanel::calibration_wanted, opening_, &Opening::choose_images);
}

void MainWindow::connect_history() {
  QUndoStack* history = record_history(session_.document(), this);
  on(actions_.undo, [history] { history->undo(); });
  on(actions_.redo, [history] { history->redo(); });
  const auto follow = [undo = actions_.undo, redo = actions_.redo, history] {
    undo->setEnabled(history->canUndo());
    undo->setText(history->canUndo() ? tr("&Undo %1").arg(history->undoText()) : tr("&Undo"));
    undo->setToolTip(undo->text().remove('&'));
    redo->setEnabled(history->canRedo());
    redo->setText(history->canRedo() ? tr("&Redo %1").arg(history->redoText()) : tr("&Redo"));
    redo->setToolTip(redo->text().remove('&'));
  };
  connect(history, &QUndoStack::indexChanged, actions_.undo, follow);
  follow();
}

void MainWindow::connect_view_actions() {
  ImageCanvas* canvas = &workspace_->preview().canvas();
  on(actions_.show_frame, [this] { viewer_.set_mode(Viewer::Mode::frame); });
  on(actions_.show_result, [this] { viewer_.set_mode(Viewer::Mode::result); });
  on(actions_.compare, [this] { viewer_.set_mode(Viewer::Mode::compare); });
  on(actions_.previous_frame, [this] { viewer_.step(-1); });
  on(actions_.next_frame, [this] { viewer_.step(1); });
  on(actions_.fit, [canvas] { canvas->fit(); });
  on(actions_.actual_size, [canvas] { canvas->zoom_to(1); });
  on(actions_.zoom_in, [canvas] { canvas->zoom_to(canvas->viewport().zoom() * kZoomStep); });
  on(actions_.zoom_out, [canvas] { canvas->zoom_to(canvas->viewport().zoom() / kZoomStep); });
  on(actions_.stretch, [this] { viewer_.set_stretch(actions_.stretch->isChecked()); });
  on(actions_.rejected, [this] { viewer_.show_rejected(actions_.rejected->isChecked()); });
  on(actions_.quality, [this] { show_quality(actions_.quality->isChecked()); });
  connect(&workspace_->quality(), &QualityPanel::close_wanted, this, [this] { show_quality(false); });
  on(actions_.full_screen, [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
  on(actions_.reset_layout, [this] { workspace_->reset_layout(); });
  for (QAction* action : {actions_.dark, actions_.light}) {
    const theme::Look look = action == actions_.light ? theme::Look::light : theme::Look::dark;
    action->setChecked(look == theme::look());
    on(action, [this, look] {
      theme::set_look(look);
      preferences_.set("light", look == theme::Look::light);
    });
  }
}

void MainWindow::show_quality(bool shown) {
  actions_.quality->setChecked(shown);
  workspace_->quality().setVisible(shown);
  session_.scheduler().want_quality(shown);
  if (preferences_.value("quality").toBool() != shown) preferences_.set("quality", shown);
}

void MainWindow::connect_help_actions() {
  on(actions_.manual, [this] {
    delete findChild<ManualDialog*>();
    // Not modal, so that its steps can be followed.
    (new ManualDialog(display_text(std::string(about(session_.settings().scene.value_or(Scene::plain)).page)),
                      this))
        ->show();
  });
  on(actions_.shortcuts, [this] { open_once(new ShortcutsDialog(*menuBar(), this)); });
  on(actions_.about, [this] { open_once(new AboutDialog(gpu_support_, this)); });
}

}  // namespace cairn::ui
