#include "ui/main_window.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QDropEvent>
#include <QLabel>
#include <QMenu>
#include <QMimeData>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QScreen>
#include <QStackedWidget>

#include "core/catalog/filters.hpp"
#include "ui/base/names.hpp"
#include "ui/base/theme.hpp"
#include "ui/flows/opening.hpp"
#include "ui/flows/recovery.hpp"
#include "ui/flows/saving.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/empty_pane.hpp"
#include "ui/widgets/frame_panel.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/preview_pane.hpp"
#include "ui/widgets/result_handle.hpp"
#include "ui/widgets/status_panel.hpp"
#include "ui/widgets/workspace.hpp"

namespace cairn::ui {
namespace {

constexpr QSize kPreferredSize(1440, 880);
constexpr QSize kRoomForFrame(16, 48);

}  // namespace

MainWindow::MainWindow(Session& session, Viewer& viewer, QString gpu_support, const UserFolders& folders)
    : session_(session),
      viewer_(viewer),
      gpu_support_(std::move(gpu_support)),
      preferences_(folders.config),
      actions_(this),
      recovery_(std::make_unique<Recovery>(session, folders.state)) {
  setAcceptDrops(true);
  auto* offers = new Banner("offer");
  saving_ = new Saving(session, viewer, preferences_, this);
  opening_ = new Opening(
      session, preferences_, *offers, [this](const auto& then) { saving_->protect_work(then); }, this);
  lay_out(offers, folders);
  const theme::Look look = preferences_.value("light").toBool() ? theme::Look::light : theme::look();
  if (look != theme::look() || qApp->styleSheet().isEmpty()) theme::set_look(look);
  connect_file_actions();
  connect_history();
  connect_view_actions();
  connect_help_actions();

  connect(&viewer, &Viewer::changed, this, &MainWindow::refresh);
  connect(&viewer, &Viewer::facts_changed, this, &MainWindow::refresh);
  connect(&session.document(), &Document::changed, this, &MainWindow::refresh);
  connect(&session.jobs(), &JobRunner::progressed, this, [this] { actions_.cancel->setEnabled(true); });
  connect(&session.jobs(), &JobRunner::became_idle, this, &MainWindow::refresh);
  connect(saving_, &Saving::recipe_file_changed, this, &MainWindow::refresh_title);
  connect(&preferences_, &Preferences::recent_changed, this, &MainWindow::show_recent);
  connect(&preferences_, &Preferences::failed, this,
          [this](const QString& error) { session_.log().add(Severity::warning, error); });
  show_recent();
  offer_recovery();
  if (!restoreGeometry(preferences_.bytes("geometry"))) {
    resize(kPreferredSize.boundedTo(screen()->availableSize() - kRoomForFrame));
  }
  workspace_->restore_layout(preferences_);
  show_quality(preferences_.value("quality").toBool());
  refresh();
  // Otherwise the first button would open with a focus ring.
  centralWidget()->setFocus();
}

MainWindow::~MainWindow() = default;

void MainWindow::lay_out(Banner* offers, const UserFolders& folders) {
  empty_ = new EmptyPane(actions_.add_images, actions_.try_sample);
  workspace_ = new Workspace(session_, viewer_, preferences_);
  workspace_->preview().add_to_footer(make_button(actions_.quality, "chip"));
  workspace_->preview().add_to_footer(new ResultHandle(
      session_, folders.cache, [this](const auto& folder) { return saving_->as_shown(folder); }));
  actions_.fill_menus(menuBar(), workspace_->frames().row_actions());
  pages_ = new QStackedWidget;
  pages_->addWidget(empty_);
  pages_->addWidget(workspace_);
  recovery_offer_ = new Banner("recovery_offer");

  setCentralWidget(new QWidget);
  QBoxLayout* layout = make_column(0, centralWidget());
  layout->addWidget(actions_.make_tool_bar());
  layout->addWidget(make_rule(Qt::Horizontal));
  layout->addWidget(recovery_offer_);
  layout->addWidget(offers);
  layout->addWidget(make_advice_banner());
  layout->addWidget(pages_, 1);
  layout->addWidget(make_rule(Qt::Horizontal));
  layout->addWidget(new StatusPanel(session_, viewer_, gpu_support_));
  drop_hint_ = make_label(tr("Drop to add to the stack"), "drop-hint");
  drop_hint_->setParent(centralWidget());
  drop_hint_->setAlignment(Qt::AlignCenter);
  drop_hint_->hide();
}

Banner* MainWindow::make_advice_banner() {
  auto* banner = new Banner("advice");
  connect(&session_.scheduler(), &Scheduler::advised, banner,
          [this, banner](const QString& fault, Advice advice) {
            if (advice == Advice::none) return banner->hide();
            const auto mend = [this, advice] {
              session_.document().change(tr("the remedy"),
                                         [advice](Recipe& recipe) { follow(advice, recipe); });
            };
            banner->offer(
                fault, {{button_label(advice), "follow_advice", mend}, {tr("Leave it"), "dismiss_advice"}});
          });
  return banner;
}

void MainWindow::open(const Paths& paths) {
  opening_->open(paths);
}

void MainWindow::offer_recovery() {
  connect(opening_, &Opening::recipe_opened, this,
          [this](const std::filesystem::path& file, Opening::Origin origin) {
            const bool recovered = origin == Opening::Origin::recovered;
            saving_->follow_opened_recipe(recovered ? std::filesystem::path() : file);
            if (recovered) recovery_->discard_abandoned();
          });
  if (recovery_->abandoned().empty()) return;
  const auto restore = [this] {
    saving_->protect_work(
        [this] { opening_->open_recipe(recovery_->abandoned(), Opening::Origin::recovered); });
  };
  recovery_offer_->offer(tr("Cairn was interrupted last time, with a stack that was not saved."),
                         {{tr("Restore it"), "restore_work", restore},
                          {tr("Discard it"), "discard_work", [this] { recovery_->discard_abandoned(); }}});
}

void MainWindow::show_recent() {
  QMenu* menu = actions_.recent;
  // One of them may be the action that is running.
  for (QAction* earlier : menu->actions()) {
    menu->removeAction(earlier);
    earlier->deleteLater();
  }
  for (const Paths& paths : preferences_.recent()) {
    QAction* action =
        menu->addAction(plain_menu_text(describe_recent(paths)), this, [this, paths] { open(paths); });
    action->setToolTip(plain_tooltip(display_text(paths.front().string())));
  }
  empty_->show_recent(menu->actions());
  menu->setEnabled(!menu->isEmpty());
  menu->addSeparator();
  menu->addAction(tr("&Clear this list"), &preferences_, &Preferences::clear_recent)
      ->setObjectName("clear_recent");
}

void MainWindow::refresh() {
  const bool has_frames = session_.frames().rowCount() > 0;
  const bool has_stack = session_.result().state != Source::State::none;
  const bool first_frames = has_frames && pages_->currentWidget() != workspace_;
  pages_->setCurrentIndex(has_frames ? 1 : 0);
  if (first_frames) {
    workspace_->preview().canvas().setFocus();
    workspace_->preview().canvas().fit();
  }
  for (QAction* action : {actions_.clear, actions_.show_frame, actions_.show_result, actions_.compare,
                          actions_.next_frame, actions_.previous_frame, actions_.quality}) {
    action->setEnabled(has_frames);
  }
  for (QAction* action : {actions_.fit, actions_.actual_size, actions_.zoom_in, actions_.zoom_out}) {
    action->setEnabled(viewer_.source().image != nullptr);
  }
  for (QAction* action : {actions_.save_all, actions_.save_each, actions_.save_recipe, actions_.copy_command})
    action->setEnabled(has_stack);
  actions_.try_sample->setEnabled(!has_frames);
  actions_.save_result->setEnabled(session_.result().state == Source::State::ready);
  actions_.cancel->setEnabled(!session_.jobs().idle());
  actions_.rejected->setEnabled(has_stack && rejects(session_.settings().method));
  actions_.rejected->setChecked(viewer_.shows_rejected());
  const bool finished = viewer_.shows_all_steps() && viewer_.facts().toned;
  actions_.stretch->setEnabled(viewer_.source().image && !finished);
  actions_.stretch->setChecked(viewer_.stretch() && !finished);
  const Viewer::Mode mode = viewer_.mode();
  (mode == Viewer::Mode::frame    ? actions_.show_frame
   : mode == Viewer::Mode::result ? actions_.show_result
                                  : actions_.compare)
      ->setChecked(true);
  refresh_title();
}

void MainWindow::refresh_title() {
  QString name = display_name(saving_->recipe_file());
  const Document& document = session_.document();
  if (session_.frames().rowCount() > 0 && (name.isEmpty() || document.group_count() > 1)) {
    // A group's name has lost the letters that a file's cannot have.
    const std::string folder = session_.frames().at(0).id.path.parent_path().filename().string();
    const std::string& group = document.state().name;
    name = display_text(group.empty() || bare(group) == bare(folder) ? folder : group);
  }
  // Qt takes "[*]" for the place of the mark for unsaved work.
  setWindowTitle(name.isEmpty() ? tr("Cairn") : tr("%1[*] - Cairn").arg(name.replace("[*]", "[*][*]")));
  setWindowModified(!name.isEmpty() && session_.document().unsaved());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  // The result on its way out passes over the window first.
  if (event->source() != nullptr ||
      (dropped_paths(*event->mimeData()).empty() && remote_addresses(*event->mimeData()).isEmpty()))
    return;
  // Accepting a move would let the file manager delete the originals.
  event->setDropAction(Qt::CopyAction);
  event->accept();
  const Paths paths = dropped_paths(*event->mimeData());
  drop_hint_->setText(paths.size() == 1 && has_recipe_extension(paths.front())
                          ? tr("Drop to open the recipe")
                          : tr("Drop to add to the stack"));
  drop_hint_->setGeometry(pages_->geometry().adjusted(8, 8, -8, -8));
  drop_hint_->raise();
  drop_hint_->show();
}

void MainWindow::dragLeaveEvent(QDragLeaveEvent* /*event*/) {
  drop_hint_->hide();
}

void MainWindow::dropEvent(QDropEvent* event) {
  drop_hint_->hide();
  event->setDropAction(Qt::CopyAction);
  event->accept();
  if (const QStringList remote = remote_addresses(*event->mimeData()); !remote.isEmpty()) {
    session_.log().add(Severity::error,
                       tr("%1 is not on this computer. Copy it here first, or mount the place as a folder.")
                           .arg(remote.front()));
  }
  if (const Paths paths = dropped_paths(*event->mimeData()); !paths.empty()) open(paths);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  preferences_.set_bytes("geometry", saveGeometry());
  workspace_->remember_layout(preferences_);
  if (session_.exporter().saving() && leave_ != Leave::at_once) {
    event->ignore();
    saving_->ask_to_stop([this] { close_and_keep_work(); });
  } else if (session_.document().unsaved() && leave_ == Leave::after_asking) {
    event->ignore();
    saving_->protect_work([this] {
      const QScopedValueRollback agreed(leave_, Leave::without_work);
      close();
    });
  } else {
    // All at once, rather than one worker after another as each is destroyed.
    session_.scheduler().cancel();
    session_.scanner().cancel_all();
  }
}

void MainWindow::close_and_keep_work() {
  recovery_->leave_for_next_start();
  leave_ = Leave::at_once;
  close();
}

}  // namespace cairn::ui
