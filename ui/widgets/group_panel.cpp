#include "ui/widgets/group_panel.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QListWidget>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

#include "ui/base/names.hpp"
#include "ui/base/theme.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

constexpr int kGroupHeight = 62;
constexpr QSize kGroupPicture(64, 48);
/// The last one is cut, which shows that there are more.
constexpr double kMostGroupsInSight = 4.5;

}  // namespace

class GroupPanel::Delegate : public QStyledItemDelegate {
 public:
  explicit Delegate(GroupPanel& panel) : QStyledItemDelegate(&panel), panel_(panel) {}

  QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
    return {200, kGroupHeight};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const GroupSummary& group = panel_.summaries_.at(index.row());
    const theme::Colours& colours = theme::colours();
    painter->save();
    painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    const bool focused = option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
    painter->setPen(focused ? QPen(colours.accent) : QPen(Qt::NoPen));
    painter->setBrush(option.state.testFlag(QStyle::State_Selected) ? QBrush(colours.selection) : QBrush());
    painter->drawRoundedRect(QRectF(option.rect).adjusted(6.5, 1.5, -4.5, -1.5), 6, 6);
    const QRect box(option.rect.topLeft() + QPoint(14, 7), kGroupPicture);
    const auto known = panel_.pictures_.find(group.picture);
    if (known == panel_.pictures_.end() || known->second.isNull()) {
      painter->fillRect(box, colours.control);
    } else {
      QRectF target({}, QSizeF(known->second.size()).scaled(box.size(), Qt::KeepAspectRatio));
      target.moveCenter(QRectF(box).center());
      painter->drawImage(target, known->second);
    }
    const bool third = !group.calibration.isEmpty() || !group.missing.isEmpty();
    QRect line(box.right() + 11, option.rect.top() + (third ? 6 : 14), option.rect.right() - box.right() - 20,
               17);
    const auto write = [&](const QString& text, const QColor& colour, Qt::TextElideMode cut) {
      painter->setPen(colour);
      painter->drawText(line, Qt::AlignVCenter | Qt::TextSingleLine,
                        painter->fontMetrics().elidedText(text, cut, line.width()));
    };
    QFont font = option.font;
    painter->setFont(font);
    write(group.name, colours.text, Qt::ElideMiddle);
    font.setPixelSize(12);
    painter->setFont(font);
    line.translate(0, 17);
    write(group.size, colours.muted, Qt::ElideRight);
    line.translate(0, 16);
    // What is missing comes first, so that it is never cut off.
    write(group.missing, colours.warning, Qt::ElideRight);
    if (!group.missing.isEmpty())
      line.setLeft(line.left() + painter->fontMetrics().horizontalAdvance(group.missing) + 8);
    write(group.calibration, colours.muted, Qt::ElideRight);
    painter->restore();
  }

 private:
  GroupPanel& panel_;
};

GroupPanel::GroupPanel(Session& session) : session_(session), list_(new QListWidget), menu_(new QMenu(this)) {
  setObjectName("group_panel");
  set_role(list_, "plain");
  list_->setObjectName("groups");
  list_->setAccessibleName(tr("Groups"));
  list_->setItemDelegate(new Delegate(*this));
  list_->setUniformItemSizes(true);
  list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  list_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setContextMenuPolicy(Qt::CustomContextMenu);
  menu_->setObjectName("group_menu");
  QPushButton* change = make_button(tr("Change"), "change_group", "link");
  change->setAccessibleName(tr("Change the group"));
  change->setToolTip(tr("Merge or split groups, or choose other calibration frames"));
  change->setMenu(menu_);
  QPushButton* save_all = make_button(tr("Save all…"), "save_groups", "link");
  save_all_ = save_all;
  composite_ = make_button(QString(), "make_composite");
  composite_->setToolTip(tr("Join these filters into one colour picture"));

  QBoxLayout* heading = make_row(12);
  heading->setContentsMargins(14, 11, 14, 7);
  heading->addWidget(make_label(tr("Groups"), "heading"), 1);
  heading->addWidget(change);
  heading->addWidget(save_all);
  QBoxLayout* layout = make_column(0, this);
  layout->addLayout(heading);
  layout->addWidget(list_);
  QBoxLayout* below = make_row(0);
  below->setContentsMargins(14, 3, 14, 3);
  below->addWidget(composite_);
  layout->addLayout(below);
  layout->addSpacing(6);
  layout->addWidget(make_rule(Qt::Horizontal));
  hide();

  refresh_soon_.setSingleShot(true);
  connect(&refresh_soon_, &QTimer::timeout, this, &GroupPanel::refresh);
  connect(&session.document(), &Document::recipe_changed, this, [this](Document::Frames frames) {
    if (frames != Document::Frames::same) refresh_soon_.start(0);
  });
  // A stack can set frames aside.
  connect(&session.scheduler(), &Scheduler::result_changed, this, [this] {
    if (session_.result().state == Source::State::ready && !refresh_soon_.isActive())
      refresh_soon_.start(300);
  });
  connect(list_, &QListWidget::itemSelectionChanged, this, [this] {
    if (const std::set<int> places = selected(); !refreshing_ && places.size() == 1)
      session_.document().show_group(*places.begin());
  });
  connect(list_, &QListWidget::customContextMenuRequested, this,
          [this](QPoint at) { menu_->popup(list_->mapToGlobal(at)); });
  connect(menu_, &QMenu::aboutToShow, this, &GroupPanel::fill_menu);
  connect(save_all, &QPushButton::clicked, this, &GroupPanel::save_all_wanted);
  connect(composite_, &QPushButton::clicked, this, &GroupPanel::composite_wanted);
}

std::set<int> GroupPanel::selected() const {
  std::set<int> places;
  for (const QModelIndex& index : list_->selectionModel()->selectedRows()) {
    if (index.row() < session_.document().group_count()) places.insert(index.row());
  }
  return places;
}

void GroupPanel::refresh() {
  Document& document = session_.document();
  if (!session_.frames().all_sorted()) return;
  const QScopedValueRollback guard(refreshing_, true);
  const int count = document.group_count();
  const bool keeps_selection = count == list_->count() && selected().contains(document.shown_group());
  while (list_->count() > count) delete list_->takeItem(count);
  summaries_.resize(count);
  std::map<FrameKey, QImage> kept;
  for (int place = 0; place < count; ++place) {
    const GroupSummary& group = summaries_[place] =
        summarise(document.state_of(place).name, document.rows_of(place), document.calibration_of(place));
    kept.insert(pictures_.extract(group.picture));
    if (place == list_->count()) list_->addItem(QString());
    QStringList lines{group.name, group.size, group.calibration, group.missing};
    lines.removeAll(QString());
    list_->item(place)->setText(lines.join('\n'));
    list_->item(place)->setToolTip(plain_tooltip((lines.join('\n') + '\n' + group.details).trimmed()));
  }
  pictures_ = std::move(kept);
  if (!keeps_selection) list_->setCurrentRow(document.shown_group(), QItemSelectionModel::ClearAndSelect);
  list_->setFixedHeight(qRound(std::min<double>(count, kMostGroupsInSight) * kGroupHeight));
  save_all_->setVisible(count > 1);
  const auto composite = count > 1 ? session_.exporter().composite_in({}) : std::nullopt;
  composite_->setVisible(composite.has_value());
  if (composite) composite_->setText(tr("Make the %1 composite…").arg(display_text(composite->palette)));
  const GroupSummary& first = summaries_.front();
  setVisible(count > 1 || !first.calibration.isEmpty() || !first.missing.isEmpty() ||
             !session_.frames().calibration().empty());
  make_next_picture();
}

void GroupPanel::make_next_picture() {
  const auto next = std::ranges::find_if(
      summaries_, [this](const GroupSummary& group) { return !pictures_.contains(group.picture); });
  if (isHidden() || !painter_.idle() || next == summaries_.end()) return;
  const auto picture = std::make_shared<QImage>();
  painter_.post([picture, frame = next->picture, &devices = session_.devices()](
                    const std::stop_token& stop) { *picture = make_thumbnail(frame, devices, stop); },
                [this, picture, frame = next->picture](const Outcome&) {
                  pictures_[frame] = *picture;
                  list_->viewport()->update();
                  make_next_picture();
                });
}

void GroupPanel::fill_menu() {
  Document& document = session_.document();
  menu_->clear();
  qDeleteAll(menu_->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
  const auto add = [this](const char* name, const QString& text, bool enabled,
                          const std::function<void()>& act) {
    QAction* action = menu_->addAction(text, this, act);
    action->setObjectName(name);
    action->setEnabled(enabled);
  };
  add("merge_groups", tr("&Merge the selected groups"), selected().size() > 1,
      [this, &document] { document.merge_groups(selected()); });
  const auto nights = [&document] {
    return cut_into_nights(headers_in(document.frames().rows(), Role::light, false));
  };
  add("split_nights", tr("&Split into nights"), nights().size() > 1,
      [nights, &document] { document.split_group(nights()); });
  const auto exposures = [&document] {
    return cut_at_gaps(headers_in(document.frames().rows(), Role::light, false), &FileHeader::exposure,
                       [](double first, double, double next) { return !same_exposure(first, next); });
  };
  add("split_exposures", tr("Split by &exposure"), exposures().size() > 1,
      [exposures, &document] { document.split_group(exposures()); });
  menu_->addSeparator();
  for (const auto& [role, files] : session_.frames().calibration()) offer_masters(role, files);
}

void GroupPanel::offer_masters(Role role, const Headers& files) {
  Document& document = session_.document();
  QMenu* menu = menu_->addMenu(label_of(role));
  menu->setObjectName(display_text("masters " + word_for(role)));
  const std::map<Role, Paths>& chosen = document.state().masters;
  const auto offer = [&](const QString& text, const std::optional<Paths>& paths) {
    QAction* action = menu->addAction(plain_menu_text(text), this,
                                      [&document, role, paths] { document.choose_master(role, paths); });
    action->setCheckable(true);
    action->setChecked(chosen.contains(role) ? paths == chosen.at(role) : !paths);
  };
  offer(tr("Those that match each frame"), std::nullopt);
  for (const Headers& kind : master_kinds(files, role))
    offer(display_text(describe_kind(kind, role)), paths_of(kind));
  offer(tr("None"), Paths());
}

}  // namespace cairn::ui
