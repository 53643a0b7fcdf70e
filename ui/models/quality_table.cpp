#include "ui/models/quality_table.hpp"

#include <algorithm>
#include <cmath>

#include "ui/base/theme.hpp"

namespace cairn::ui {

QualityTable::QualityTable(FrameList& frames) : frames_(frames) {
  connect(&frames, &FrameList::rowsAboutToBeInserted, this, &QualityTable::forget);
  connect(&frames, &FrameList::rowsAboutToBeRemoved, this, &QualityTable::forget);
  connect(&frames, &FrameList::modelAboutToBeReset, this, &QualityTable::forget);
}

int QualityTable::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(order_.size());
}

int QualityTable::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : kColumns;
}

std::optional<double> QualityTable::figure(const Row& frame, int column) {
  const Figures& figures = frame.figures;
  if (column == kShift) return figures.shift;
  if (column == kWeight) return figures.weight;
  if (column == kRejected) return figures.rejected;
  if (!figures.quality) return std::nullopt;
  const FrameQuality& quality = *figures.quality;
  switch (column) {
    case kSharpness: return quality.sharpness;
    case kStarWidth: return quality.star_width;
    case kRoundness: return quality.roundness;
    case kStars: return quality.star_width ? std::optional<double>(quality.stars) : std::nullopt;
    case kNoise: return quality.noise;
    case kBackground: return quality.background;
    default: return std::nullopt;
  }
}

QString QualityTable::describe(double figure, int column) {
  switch (column) {
    case kRejected: return describe_share(figure);
    case kStarWidth: return tr("%1 px").arg(figure, 0, 'f', 2);
    case kShift: return tr("%1 px").arg(figure, 0, 'f', 1);
    case kRoundness:
    case kWeight: return QString::number(figure, 'f', 2);
    default: break;
  }
  if (column == kStars || !std::isnormal(figure)) return QString::number(figure, 'f', 0);
  const int three_digits = 2 - static_cast<int>(std::floor(std::log10(std::abs(figure))));
  return QString::number(figure, 'f', std::clamp(three_digits, 0, 7));
}

QVariant QualityTable::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const int row = list_row(index.row());
  const Row& frame = frames_.at(row);
  if (role == Qt::ForegroundRole) return frame.used() ? theme::colours().text : theme::colours().muted;
  if (index.column() == kName) return role == Qt::DecorationRole ? QVariant() : frames_.index(row).data(role);
  if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  if (role != Qt::DisplayRole) return {};
  const auto value = figure(frame, index.column());
  return value ? describe(*value, index.column()) : QString();
}

QVariant QualityTable::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= kColumns) return {};
  const std::array<std::pair<QString, QString>, kColumns> headings{{
      {tr("Frame"), tr("Untick a frame to leave it out")},
      {tr("Sharpness"), tr("Larger is sharper. It compares only within this batch.")},
      {tr("Star width"), tr("The stars' full width at half their height. Smaller is better.")},
      {tr("Roundness"), tr("1 for round stars, less for trailed ones")},
      {tr("Stars"), tr("How many stars were found. Clouds hide some.")},
      {tr("Noise"), tr("In the frame's own units")},
      {tr("Background"), tr("In the frame's own units")},
      {tr("Shift"), tr("How far alignment moved the frame's centre")},
      {tr("Weight"), tr("The best frame has 1")},
      {tr("Rejected"), tr("The share of the frame's samples that the method dropped")},
  }};
  const auto& [title, meaning] = headings.at(section);
  switch (role) {
    case Qt::DisplayRole:
      if (section != sorted_by_ || section == kName) return title;
      return (direction_ == Qt::AscendingOrder ? "↑ " : "↓ ") + title;
    case Qt::AccessibleTextRole: return title;
    case Qt::ToolTipRole: return meaning;
    case Qt::TextAlignmentRole:
      return static_cast<int>((section == kName ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    default: return {};
  }
}

Qt::ItemFlags QualityTable::flags(const QModelIndex& index) const {
  const bool tickable = index.isValid() && index.column() == kName;
  return QAbstractTableModel::flags(index) | (tickable ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

bool QualityTable::setData(const QModelIndex& index, const QVariant& value, int role) {
  return index.isValid() && frames_.setData(frames_.index(list_row(index.row())), value, role);
}

void QualityTable::sort(int column, Qt::SortOrder order) {
  sorted_by_ = std::max(0, column);
  direction_ = order;
  refresh();
  emit headerDataChanged(Qt::Horizontal, 0, kColumns - 1);
}

void QualityTable::refresh() {
  const double sign = direction_ == Qt::AscendingOrder ? 1 : -1;
  std::vector<std::pair<double, int>> keyed;
  for (int row = 0; row < frames_.rowCount(); ++row) {
    if (!frames_.at(row).is_light()) continue;
    const auto value = sorted_by_ == kName ? std::optional<double>(row) : figure(frames_.at(row), sorted_by_);
    keyed.emplace_back(value && !std::isnan(*value) ? sign * *value : HUGE_VAL, row);
  }
  std::sort(keyed.begin(), keyed.end());
  const bool same_count = keyed.size() == order_.size();
  if (!same_count) beginResetModel();
  order_.clear();
  for (const auto& [key, row] : keyed) order_.push_back(row);
  if (!same_count) {
    endResetModel();
  } else if (!order_.empty()) {
    emit dataChanged(index(0, 0), index(rowCount() - 1, kColumns - 1));
  }
}

int QualityTable::table_row(int list_row) const {
  const auto found = std::ranges::find(order_, list_row);
  return found == order_.end() ? -1 : static_cast<int>(found - order_.begin());
}

bool QualityTable::has_figures(int column) const {
  return std::ranges::any_of(order_, [&](int row) { return figure(frames_.at(row), column).has_value(); });
}

void QualityTable::forget() {
  if (order_.empty()) return;
  beginResetModel();
  order_.clear();
  endResetModel();
}

}  // namespace cairn::ui
