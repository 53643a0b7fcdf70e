#pragma once

#include <QAbstractTableModel>

#include "ui/models/frame_list.hpp"

namespace cairn::ui {

/// The lights' figures, a row each, in any order. It shows the list as it was at the last refresh().
class QualityTable : public QAbstractTableModel {
  Q_OBJECT

 public:
  enum Column {
    kName,
    kSharpness,
    kStarWidth,
    kRoundness,
    kStars,
    kNoise,
    kBackground,
    kShift,
    kWeight,
    kRejected,
    kColumns
  };

  explicit QualityTable(FrameList& frames);

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;
  /// Frames without the figure come last in either order.
  void sort(int column, Qt::SortOrder order) override;

  void refresh();
  /// Between this table's rows and the list's; -1 if there is none.
  int list_row(int row) const { return order_.at(row); }
  int table_row(int list_row) const;
  bool has_figures(int column) const;

  static std::optional<double> figure(const Row& frame, int column);
  static bool higher_is_worse(int column) {
    return column != kSharpness && column != kRoundness && column != kStars && column != kWeight;
  }
  static QString describe(double figure, int column);

 private:
  void forget();

  FrameList& frames_;
  std::vector<int> order_;
  int sorted_by_ = kName;
  Qt::SortOrder direction_ = Qt::AscendingOrder;
};

}  // namespace cairn::ui
