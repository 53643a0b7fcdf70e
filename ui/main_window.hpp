#pragma once

#include <QMainWindow>

#include "ui/actions.hpp"
#include "ui/session/preferences.hpp"

class QLabel;
class QStackedWidget;

namespace cairn::ui {

class Banner;
class EmptyPane;
class Opening;
class Recovery;
class Saving;
class Session;
class Viewer;
class Workspace;

/// Lays out the panels, takes drops, and connects the actions. The session and viewer must outlive it.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  /// `gpu_support` says which GPUs the build can use. Without `folders`, nothing is remembered.
  MainWindow(Session& session, Viewer& viewer, QString gpu_support, const UserFolders& folders = {});
  ~MainWindow() override;

  /// As a drop does: opens a recipe, or adds frames.
  void open(const Paths& paths);
  /// Stops every job and closes without a question. The next start offers the unsaved work.
  void close_and_keep_work();

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dragLeaveEvent(QDragLeaveEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  /// How the window may close.
  enum class Leave { after_asking, without_work, at_once };

  void lay_out(Banner* offers, const UserFolders& folders);
  Banner* make_advice_banner();
  void on(QAction* action, const std::function<void()>& handle);
  void connect_file_actions();
  void connect_history();
  void connect_view_actions();
  void connect_help_actions();
  void offer_recovery();
  void show_recent();
  void show_quality(bool shown);
  void refresh();
  void refresh_title();

  Session& session_;
  Viewer& viewer_;
  QString gpu_support_;
  Preferences preferences_;
  Actions actions_;
  Banner* recovery_offer_ = nullptr;
  QStackedWidget* pages_ = nullptr;
  EmptyPane* empty_ = nullptr;
  Workspace* workspace_ = nullptr;
  QLabel* drop_hint_ = nullptr;
  Saving* saving_ = nullptr;
  Opening* opening_ = nullptr;
  std::unique_ptr<Recovery> recovery_;
  Leave leave_ = Leave::after_asking;
};

}  // namespace cairn::ui
