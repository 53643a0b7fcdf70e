#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/models/quality_table.hpp"

class QLabel;
class QTableView;

namespace cairn::ui {

class DotPlot;
class Session;
class Viewer;

/// Every frame's figures as a sortable table, and one column as a plot. Frames are measured while it shows.
class QualityPanel : public QWidget {
  Q_OBJECT

 public:
  QualityPanel(Session& session, Viewer& viewer);

 signals:
  void close_wanted();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();
  void plot_column();
  void leave_out_beyond(double limit);
  bool line_is_keep_best() const;
  void keep_best_above(double limit);
  void follow_current();

  Session& session_;
  Viewer& viewer_;
  QualityTable model_;
  QLabel* plotted_;
  DotPlot* plot_;
  QTableView* table_;
  int column_ = QualityTable::kSharpness;
  /// The list's row for each dot.
  std::vector<int> dot_rows_;
  /// The frames that the line has unticked, with their figures.
  std::map<FrameKey, double> beyond_;
  bool following_ = false;
  QTimer refresh_soon_;
};

}  // namespace cairn::ui
