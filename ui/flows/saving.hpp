#pragma once

#include <QMessageBox>

#include "ui/session/preferences.hpp"
#include "ui/widgets/save_dialog.hpp"

namespace cairn::ui {

class Session;
class Viewer;

/// Gets results and recipes out of a session, and asks before unsaved work is lost.
class Saving : public QObject {
  Q_OBJECT

 public:
  using Then = std::function<void()>;

  Saving(Session& session, Viewer& viewer, Preferences& preferences, QWidget* window);

  /// The .cairn file that the work was last opened from or saved to, if any.
  const std::filesystem::path& recipe_file() const { return recipe_file_; }
  /// The result as it is on screen, under its usual name in `folder`.
  Output as_shown(const std::filesystem::path& folder) const;

  /// `then` is called if the save succeeds.
  void ask_to_save(SaveDialog::Kind kind, const Then& then = {});
  void ask_to_make_composite();
  void ask_to_save_recipe(const Then& then = {});
  void save_recipe(std::filesystem::path file, const Then& then = {});
  void copy_command();
  /// Calls `then` at once if nothing would be lost, or else once the user has saved or discarded the work.
  void protect_work(const Then& then);
  /// Calls `then` if the user would rather quit than let the running save finish.
  void ask_to_stop(const Then& then);
  void follow_opened_recipe(const std::filesystem::path& file);

 signals:
  void recipe_file_changed();
  /// It is saved, and nothing is lost if it takes the place of the batch.
  void composite_made(const std::filesystem::path& file);

 private:
  std::filesystem::path batch_folder() const;
  /// From the target, the folder or the one file.
  QString own_name() const;
  SaveDialog::Picture picture_to_save() const;
  std::filesystem::path propose(const QString& stem, const char* extension) const;
  void remember_choices(const SaveDialog& dialog);
  void after_saving(const std::filesystem::path& target, const Then& then);
  QMessageBox* make_question(const char* name, const QString& text, const QString& consequence);
  QPushButton* add_answer(QMessageBox* question, const QString& text, const char* name,
                          QMessageBox::ButtonRole role, const Then& act);

  Session& session_;
  Viewer& viewer_;
  Preferences& preferences_;
  QWidget* window_;
  std::filesystem::path recipe_file_;
  /// How the result was last saved, for recipes and commands.
  Output last_output_;
  bool last_with_finish_ = false;
  /// How the recipe that was opened saves its result.
  std::optional<Output> preset_;
  Worker helper_;
};

}  // namespace cairn::ui
