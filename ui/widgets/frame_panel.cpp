#include "ui/widgets/frame_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QListView>
#include <QMenu>
#include <QMouseEvent>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSortFilterProxyModel>

#include <cmath>
#include "core/platform/paths.hpp"
#include "ui/base/names.hpp"
#include "ui/widgets/frame_delegate.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {

class FramePanel::GroupFilter : public QSortFilterProxyModel {
 public:
  GroupFilter(FrameList& frames, QObject* parent) : QSortFilterProxyModel(parent), frames_(frames) {
    setSourceModel(&frames);
  }

  Role group() const { return group_; }
  void set_group(Role group) {
    if (std::exchange(group_, group) != group) invalidateRowsFilter();
  }
  void fold_volumes(bool folds) {
    if (std::exchange(folds_, folds) != folds) invalidateRowsFilter();
  }
  /// The rows that one stands for: all its file's, if that is folded.
  std::pair<int, int> rows_under(int row) const {
    return is_folded(row) ? frames_.rows_of_file(frames_.at(row).id.path) : std::pair(row, row + 1);
  }
  bool any_used(int row) const {
    const auto [first, end] = rows_under(row);
    return std::ranges::any_of(frames_.rows().subspan(first, end - first), &Row::used);
  }

  QVariant data(const QModelIndex& index, int role) const override {
    const int row = mapToSource(index).row();
    if (row < 0 || !is_folded(row) || (!any_used(row) && !frames_.at(row).problem.isEmpty()))
      return QSortFilterProxyModel::data(index, role);
    const Row& first = frames_.at(row);
    if (role == Qt::CheckStateRole) return static_cast<int>(any_used(row) ? Qt::Checked : Qt::Unchecked);
    if (role == FrameList::kSetAsideRole) return false;
    if (role == Qt::DisplayRole || role == FrameList::kShortNameRole) return display_name(first.id.path);
    if (role == FrameList::kRemarkRole) return QString();
    if (role != FrameList::kDetailRole) return QSortFilterProxyModel::data(index, role);
    if (first.is_video())
      return FramePanel::tr("Video, %1 frames").arg(display_text(with_commas(first.axes.times)));
    QStringList counts;
    if (first.axes.slices > 1) counts << FramePanel::tr("%1 slices").arg(first.axes.slices);
    if (first.axes.times > 1) counts << FramePanel::tr("%1 time points").arg(first.axes.times);
    return counts.join(" × ");
  }

 protected:
  bool filterAcceptsRow(int row, const QModelIndex& /*parent*/) const override {
    return frames_.at(row).group() == group_ &&
           (!is_folded(row) || row == 0 ||
            platform::spelling(frames_.at(row - 1).id.path) != platform::spelling(frames_.at(row).id.path));
  }

 private:
  bool is_folded(int row) const {
    const Row& frame = frames_.at(row);
    return frame.is_video() || (folds_ && frame.is_light() && frame.axes.frames() > 1);
  }

  const FrameList& frames_;
  Role group_ = Role::light;
  bool folds_ = false;
};

FramePanel::FramePanel(Session& session, Viewer& viewer)
    : session_(session),
      viewer_(viewer),
      filter_(new GroupFilter(session.frames(), this)),
      count_(make_label({}, "small")),
      groups_(new QButtonGroup(this)),
      group_bar_(make_group_bar()),
      list_(new QListView) {
  setMinimumWidth(230);
  count_->setObjectName("frame_count");
  set_role(list_, "plain");
  list_->setObjectName("frames");
  list_->setAccessibleName(tr("Frames"));
  list_->setModel(filter_);
  list_->setItemDelegate(new FrameDelegate(list_));
  list_->setUniformItemSizes(true);
  list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  list_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setContextMenuPolicy(Qt::ActionsContextMenu);
  list_->installEventFilter(this);
  list_->viewport()->installEventFilter(this);
  add_row_actions();

  auto* heading = new QHBoxLayout;
  heading->setContentsMargins(14, 11, 14, 9);
  heading->addWidget(make_label(tr("Frames"), "heading"), 1);
  heading->addWidget(count_);
  QBoxLayout* layout = make_column(0, this);
  layout->setContentsMargins(0, 0, 2, 4);
  layout->addLayout(heading);
  layout->addWidget(group_bar_);
  layout->addWidget(list_);

  refresh_soon_.setSingleShot(true);
  connect(&refresh_soon_, &QTimer::timeout, this, &FramePanel::refresh);
  const auto changed = [this] {
    if (!refresh_soon_.isActive()) refresh_soon_.start();
  };
  connect(&session.document(), &Document::changed, this, changed);
  connect(&session.frames(), &FrameList::rowsInserted, this, changed);
  connect(&session.frames(), &FrameList::rowsRemoved, this, changed);
  connect(&session.frames(), &FrameList::modelReset, this, changed);
  connect(&session.frames(), &FrameList::dataChanged, this, changed);
  connect(list_->verticalScrollBar(), &QScrollBar::valueChanged, this, changed);
  connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, changed);
  connect(list_->selectionModel(), &QItemSelectionModel::currentChanged, this,
          [this](const QModelIndex& current) {
            if (!following_ && current.isValid()) viewer_.set_current_row(row_at(current));
          });
  connect(list_, &QListView::clicked, this,
          [this](const QModelIndex& index) { viewer_.show_frame(row_at(index)); });
  connect(&viewer, &Viewer::current_changed, this, &FramePanel::follow_current);
  connect(&session.frames(), &FrameList::modelReset, this, &FramePanel::follow_current);
  refresh();
}

QWidget* FramePanel::make_group_bar() {
  constexpr int kInRow = 3;
  auto* bar = new QWidget;
  auto* grid = new QGridLayout(bar);
  grid->setContentsMargins(8, 0, 6, 6);
  grid->setSpacing(2);
  for (const Role group : every<Role>()) {
    const int id = static_cast<int>(group);
    QPushButton* button = make_button({}, qPrintable(QString("group_%1").arg(id)), "chip");
    button->setToolTip(purpose_of(group));
    button->setCheckable(true);
    groups_->addButton(button, id);
    grid->addWidget(button, id / kInRow, id % kInRow);
  }
  connect(groups_, &QButtonGroup::idClicked, this, [this](int id) {
    const QScopedValueRollback guard(following_, true);
    filter_->set_group(static_cast<Role>(id));
    refresh();
  });
  return bar;
}

QList<QAction*> FramePanel::row_actions() const {
  return list_->actions();
}

void FramePanel::add_row_actions() {
  FrameList& frames = session_.frames();
  const auto add = [this](QWidget* to, const QString& name, const QString& text,
                          const std::function<void()>& act) {
    QAction* action = to->addAction(text, this, act);
    action->setObjectName(name);
    return action;
  };
  add(list_, "tick_all", tr("&Tick all"), [this, &frames] { frames.set_ticked(all_rows(), true); });
  add(list_, "untick_all", tr("U&ntick all"), [this, &frames] { frames.set_ticked(all_rows(), false); });
  need_selection_ << add(list_, "use_as_reference", tr("Use as the re&ference"),
                         [this] { session_.document().set_reference(row_at(list_->currentIndex())); });
  auto* move = new QMenu(tr("&Move to"), this);
  for (const Role group : every<Role>()) {
    add(move, QString("move_to_%1").arg(static_cast<int>(group)), label_of(group),
        [this, &frames, group] { frames.move_to(selected_rows(), group); });
  }
  move->addSeparator();
  add(move, "move_to_new_group", tr("A new group"),
      [this] { session_.document().move_to_group(selected_rows(), -1); });
  QMenu* others = move->addMenu(tr("Another group"));
  others->setObjectName("other_groups");
  connect(move, &QMenu::aboutToShow, others, [this, others] {
    Document& document = session_.document();
    others->clear();
    for (int place = 0; place < document.group_count(); ++place) {
      if (place == document.shown_group()) continue;
      others->addAction(plain_menu_text(display_text(document.state_of(place).name)), this,
                        [this, place, &document] {
                          if (place < document.group_count()) document.move_to_group(selected_rows(), place);
                        });
    }
    others->setEnabled(!others->isEmpty());
  });
  list_->addAction(move->menuAction());
  QAction* remove =
      add(list_, "remove", tr("Remove from the &list"), [this, &frames] { frames.remove(selected_rows()); });
  remove->setShortcut(QKeySequence::Delete);
  need_selection_ << move->menuAction() << remove;
}

int FramePanel::row_at(const QModelIndex& index) const {
  return filter_->mapToSource(index).row();
}

std::vector<int> FramePanel::rows_at(const QModelIndexList& indexes) const {
  std::vector<int> rows;
  for (const QModelIndex& index : indexes) {
    for (auto [row, end] = filter_->rows_under(row_at(index)); row < end; ++row) rows.push_back(row);
  }
  return rows;
}

std::vector<int> FramePanel::selected_rows() const {
  return rows_at(list_->selectionModel()->selectedIndexes());
}

std::vector<int> FramePanel::all_rows() const {
  QModelIndexList all;
  for (int row = 0; row < filter_->rowCount(); ++row) all << filter_->index(row, 0);
  return rows_at(all);
}

void FramePanel::follow_current() {
  const int row = viewer_.current_row();
  if (row < 0 || row == row_at(list_->currentIndex())) return;
  const QScopedValueRollback guard(following_, true);
  filter_->set_group(session_.frames().at(row).group());
  list_->selectionModel()->setCurrentIndex(
      filter_->mapFromSource(session_.frames().index(filter_->rows_under(row).first)),
      QItemSelectionModel::ClearAndSelect);
  refresh_soon_.start();
}

void FramePanel::refresh_groups() {
  const FrameList& frames = session_.frames();
  constexpr auto kRoles = every<Role>();
  const auto filled = std::ranges::find_if(kRoles, [&](Role group) { return frames.count(group) > 0; });
  if (filter_->rowCount() == 0) filter_->set_group(filled == kRoles.end() ? Role::light : *filled);
  for (const Role group : every<Role>()) {
    QAbstractButton* button = groups_->button(static_cast<int>(group));
    const int count = frames.count(group);
    button->setText(tr("%1 %2").arg(label_of(group)).arg(count));
    button->setEnabled(count > 0);
    if (group == filter_->group()) button->setChecked(true);
  }
  group_bar_->setVisible(frames.count(Role::light) < frames.rowCount());
}

void FramePanel::refresh() {
  const FrameList& frames = session_.frames();
  {
    const QScopedValueRollback guard(following_, true);
    filter_->fold_volumes(session_.document().shows_volumes());
  }
  refresh_groups();
  int used = 0;
  double seconds = 0;
  for (const Row& row : frames.rows()) {
    if (row.group() != filter_->group() || !row.used()) continue;
    ++used;
    seconds += row.header ? row.header->exposure.value_or(NAN) : NAN;
  }
  count_->setText(
      tr("%1 of %2 used")
          .arg(display_text(with_commas(used)), display_text(with_commas(frames.count(filter_->group())))) +
      (seconds >= 1 ? " · " + display_text(describe_exposure(seconds)) : QString()));
  for (QAction* action : row_actions()) {
    action->setEnabled(need_selection_.contains(action) ? list_->selectionModel()->hasSelection()
                                                        : frames.rowCount() > 0);
  }
  if (filter_->rowCount() == 0) return;
  const int first = std::max(0, list_->indexAt({1, 1}).row());
  const int last =
      std::min(first + list_->viewport()->height() / list_->sizeHintForRow(0) + 1, filter_->rowCount() - 1);
  std::vector<int> rows;
  for (int row = first; row <= last; ++row) rows.push_back(row_at(filter_->index(row, 0)));
  session_.scanner().want_thumbnails(rows);
}

bool FramePanel::eventFilter(QObject* watched, QEvent* event) {
  FrameList& frames = session_.frames();
  const QEvent::Type type = event->type();
  if (type == QEvent::Resize) refresh_soon_.start();
  if (watched == list_ && type == QEvent::KeyPress) {
    const int key = static_cast<QKeyEvent*>(event)->key();
    const int current = row_at(list_->currentIndex());
    if (current >= 0 && (key == Qt::Key_Up || key == Qt::Key_Down)) viewer_.show_frame(current);
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
      viewer_.step(key == Qt::Key_Left ? -1 : 1);
      return true;
    }
    if (key != Qt::Key_Space || current < 0) return false;
    const std::vector<int> rows = selected_rows();
    frames.set_ticked(rows.empty() ? rows_at({list_->currentIndex()}) : rows, !filter_->any_used(current));
    return true;
  }
  if (watched == list_->viewport() &&
      (type == QEvent::MouseButtonPress || type == QEvent::MouseButtonDblClick ||
       type == QEvent::MouseButtonRelease)) {
    const auto* mouse = static_cast<QMouseEvent*>(event);
    const QModelIndex index = list_->indexAt(mouse->pos());
    if (mouse->button() != Qt::LeftButton || !index.isValid()) return false;
    if (!FrameDelegate::tick_area(list_->visualRect(index)).contains(mouse->pos())) return false;
    const int row = row_at(index);
    if (type != QEvent::MouseButtonRelease) frames.set_ticked(rows_at({index}), !filter_->any_used(row));
    return true;
  }
  return false;
}

}  // namespace cairn::ui
