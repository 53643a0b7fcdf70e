#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/session/viewer.hpp"

class QButtonGroup;
class QLabel;
class QListView;

namespace cairn::ui {

/// The frame list, a group at a time. Picking a row shows that frame; a click on its tick changes only the
/// stack.
class FramePanel : public QWidget {
  Q_OBJECT

 public:
  FramePanel(Session& session, Viewer& viewer);

  /// What can be done to the rows, for the Edit menu.
  QList<QAction*> row_actions() const;

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  class GroupFilter;

  QWidget* make_group_bar();
  void add_row_actions();
  /// Rows are the frame list's, not the view's.
  int row_at(const QModelIndex& index) const;
  std::vector<int> rows_at(const QModelIndexList& indexes) const;
  std::vector<int> selected_rows() const;
  std::vector<int> all_rows() const;
  void follow_current();
  void refresh_groups();
  void refresh();

  Session& session_;
  Viewer& viewer_;
  GroupFilter* filter_;
  QLabel* count_;
  QButtonGroup* groups_;
  QWidget* group_bar_;
  QListView* list_;
  QList<QAction*> need_selection_;
  /// Set while the view moves by itself, which is no pick by the user.
  bool following_ = false;
  /// Gathers a burst of changes into one refresh().
  QTimer refresh_soon_;
};

}  // namespace cairn::ui
