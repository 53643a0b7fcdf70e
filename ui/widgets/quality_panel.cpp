#include "ui/widgets/quality_panel.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QShortcut>
#include <QTableView>
#include <cmath>

#include "ui/session/viewer.hpp"
#include "ui/widgets/dot_plot.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

std::vector<double> best_first(const DotPlot::Plot& plot) {
  std::vector<double> figures;
  for (const DotPlot::Dot& dot : plot.dots) {
    if (std::isfinite(dot.value)) figures.push_back(dot.value);
  }
  std::ranges::sort(figures, std::greater());
  return figures;
}

}  // namespace

QualityPanel::QualityPanel(Session& session, Viewer& viewer)
    : session_(session),
      viewer_(viewer),
      model_(session.frames()),
      plotted_(make_label({}, "small")),
      plot_(new DotPlot),
      table_(new QTableView) {
  setObjectName("quality_panel");
  plotted_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  plot_->setObjectName("quality_plot");
  plot_->setAccessibleName(tr("Quality, frame by frame"));
  plot_->setToolTip(
      tr("A dot for each frame; red ones are left out. Click a dot to see its frame. Drag the line, or press "
         "Up or Down, to leave out the frames beyond it."));
  plot_->setFixedHeight(104);
  table_->setObjectName("quality_table");
  table_->setAccessibleName(tr("Frame quality"));
  table_->setAccessibleDescription(tr("Enter sorts by the current column."));
  table_->setModel(&model_);
  table_->setShowGrid(false);
  table_->setWordWrap(false);
  table_->setTabKeyNavigation(false);
  table_->setTextElideMode(Qt::ElideMiddle);
  table_->setSelectionBehavior(QAbstractItemView::SelectRows);
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  table_->setMinimumHeight(70);
  table_->verticalHeader()->hide();
  table_->verticalHeader()->setDefaultSectionSize(22);
  QHeaderView* header = table_->horizontalHeader();
  header->setHighlightSections(false);
  header->setSortIndicator(QualityTable::kName, Qt::AscendingOrder);
  table_->setSortingEnabled(true);
  header->setSortIndicatorShown(false);
  QPushButton* close = make_button(tr("Close"), "close_quality", "link");

  QBoxLayout* heading = make_row(10);
  heading->addWidget(make_label(tr("Frame quality"), "heading"));
  heading->addWidget(plotted_, 1);
  heading->addWidget(close);
  QBoxLayout* layout = make_column(6, this);
  layout->setContentsMargins(12, 8, 12, 4);
  layout->addLayout(heading);
  layout->addWidget(plot_);
  layout->addWidget(table_, 1);

  refresh_soon_.setSingleShot(true);
  connect(&refresh_soon_, &QTimer::timeout, this, &QualityPanel::refresh);
  const auto changed = [this] {
    if (isVisible() && !refresh_soon_.isActive())
      refresh_soon_.start(session_.scanner().scanning() ? 200 : 0);
  };
  connect(&session.frames(), &FrameList::dataChanged, this,
          [changed](const QModelIndex&, const QModelIndex&, const QList<int>& roles) {
            if (!roles.contains(Qt::DecorationRole)) changed();
          });
  connect(&session.scheduler(), &Scheduler::result_changed, this, changed);
  connect(&model_, &QualityTable::modelReset, this, [this] { plot_->set_plot({}); });
  connect(&viewer, &Viewer::current_changed, this, &QualityPanel::follow_current);
  connect(close, &QPushButton::clicked, this, &QualityPanel::close_wanted);
  connect(header, &QHeaderView::sortIndicatorChanged, this, [this](int column) {
    if (column > QualityTable::kName && std::exchange(column_, column) != column) beyond_.clear();
    refresh();
  });
  connect(new QShortcut(Qt::Key_Return, table_, nullptr, nullptr, Qt::WidgetShortcut), &QShortcut::activated,
          this, [this, header] {
            const int column = std::max(0, table_->currentIndex().column());
            const bool again = header->sortIndicatorSection() == column &&
                               header->sortIndicatorOrder() == Qt::AscendingOrder;
            table_->sortByColumn(column, again ? Qt::DescendingOrder : Qt::AscendingOrder);
          });
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& index) {
            if (!following_ && index.isValid() && table_->hasFocus())
              viewer_.set_current_row(model_.list_row(index.row()));
          });
  connect(table_, &QTableView::clicked, this,
          [this](const QModelIndex& index) { viewer_.show_frame(model_.list_row(index.row())); });
  connect(plot_, &DotPlot::limit_moved, this, &QualityPanel::leave_out_beyond);
  connect(plot_, &DotPlot::picked, this, [this](int dot) { viewer_.show_frame(dot_rows_.at(dot)); });
}

void QualityPanel::showEvent(QShowEvent* /*event*/) {
  refresh();
}

void QualityPanel::refresh() {
  model_.refresh();
  QHeaderView* header = table_->horizontalHeader();
  header->setMinimumSectionSize(56);
  header->setSectionResizeMode(QualityTable::kName, QHeaderView::Stretch);
  for (int column = QualityTable::kSharpness; column < QualityTable::kColumns; ++column) {
    table_->setColumnHidden(column, !model_.has_figures(column));
    const QString title = model_.headerData(column, Qt::Horizontal, Qt::AccessibleTextRole).toString();
    header->resizeSection(column, std::max(58, fontMetrics().horizontalAdvance(title) + 16));
  }
  plot_column();
  follow_current();
}

void QualityPanel::plot_column() {
  const FrameList& frames = session_.frames();
  const bool working = session_.result().state == Source::State::working;
  DotPlot::Plot plot{.placeholder = working ? tr("Measuring the frames…") : tr("No frame has this figure.")};
  plot.has_axes = true;
  plot.higher_is_worse = QualityTable::higher_is_worse(column_);
  dot_rows_.clear();
  for (int row = 0; row < frames.rowCount(); ++row) {
    const Row& frame = frames.at(row);
    if (!frame.is_light()) continue;
    dot_rows_.push_back(row);
    // A frame that takes no part has no weight or shift, so it keeps the one that it was left out for.
    const bool cut = !frame.ticked && beyond_.contains(frame.id);
    const double value =
        cut ? beyond_.at(frame.id) : QualityTable::figure(frame, column_).value_or(std::nan(""));
    plot.dots.push_back({value, !frame.used()});
    if (!cut && std::isfinite(value) && (!plot.limit || (value > *plot.limit) == plot.higher_is_worse))
      plot.limit = value;
  }
  if (line_is_keep_best()) {
    const std::vector<double> figures = best_first(plot);
    const auto kept = static_cast<std::size_t>(
        std::ceil(session_.settings().keep_best / 100 * static_cast<double>(figures.size())));
    if (kept > 0) plot.limit = figures.at(kept - 1);
  }
  plot.name = [this](int dot) { return session_.frames().at(dot_rows_.at(dot)).name(); };
  plot.describe = [this](double value) { return QualityTable::describe(value, column_); };
  plot_->set_plot(std::move(plot));
  plotted_->setText((line_is_keep_best()
                         ? tr("%1, frame by frame. The line is Keep best; each place picks its own frames.")
                         : tr("%1, frame by frame. Drag the line to leave out the worst."))
                        .arg(model_.headerData(column_, Qt::Horizontal, Qt::AccessibleTextRole).toString()));
}

bool QualityPanel::line_is_keep_best() const {
  const Recipe& settings = session_.settings();
  return column_ == QualityTable::kSharpness && settings.align == Alignment::local &&
         (settings.scene == Scene::planet || settings.keep_best < 100);
}

void QualityPanel::keep_best_above(double limit) {
  const std::vector<double> figures = best_first(plot_->plot());
  const auto kept = std::ranges::count_if(figures, [&](double figure) { return figure >= limit; });
  const auto percent =
      std::max<std::ptrdiff_t>(1, 100 * kept / std::max<std::ptrdiff_t>(1, std::ssize(figures)));
  const auto edit = [&](Recipe& recipe) { recipe.keep_best = static_cast<double>(percent); };
  session_.document().change(tr("the change to Keep best"), edit, Setting::keep_best);
  refresh();
}

void QualityPanel::leave_out_beyond(double limit) {
  if (line_is_keep_best()) return keep_best_above(limit);
  FrameList& frames = session_.frames();
  std::vector<int> back;
  std::vector<int> out;
  const DotPlot::Plot& plot = plot_->plot();
  for (std::size_t dot = 0; dot < plot.dots.size(); ++dot) {
    const Row& frame = frames.at(dot_rows_.at(dot));
    const double value = plot.dots[dot].value;
    if (!(plot.higher_is_worse ? value > limit : value < limit)) {
      if (beyond_.erase(frame.id) > 0) back.push_back(dot_rows_[dot]);
    } else if (frame.ticked) {
      beyond_[frame.id] = value;
      out.push_back(dot_rows_[dot]);
    }
  }
  frames.set_ticks(std::move(back), std::move(out));
  refresh();
}

void QualityPanel::follow_current() {
  if (!isVisible()) return;
  const QScopedValueRollback guard(following_, true);
  const int row = viewer_.current_row();
  const auto dot = std::ranges::find(dot_rows_, row);
  plot_->set_current(
      dot == dot_rows_.end() || plot_->plot().dots.empty() ? -1 : static_cast<int>(dot - dot_rows_.begin()));
  table_->setCurrentIndex(model_.index(model_.table_row(row), std::max(0, table_->currentIndex().column())));
}

}  // namespace cairn::ui
