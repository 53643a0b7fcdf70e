#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/models/group_summary.hpp"
#include "ui/session/session.hpp"

class QListWidget;
class QMenu;
class QPushButton;

namespace cairn::ui {

/// The groups, above the frames. It hides while there is one group with nothing to say about it.
class GroupPanel : public QWidget {
  Q_OBJECT

 public:
  explicit GroupPanel(Session& session);

  const std::vector<GroupSummary>& summaries() const { return summaries_; }

 signals:
  void save_all_wanted();
  void composite_wanted();

 private:
  class Delegate;

  void refresh();
  void fill_menu();
  void offer_masters(Role role, const Headers& files);
  void make_next_picture();
  std::set<int> selected() const;

  Session& session_;
  QListWidget* list_;
  QWidget* save_all_;
  QPushButton* composite_;
  QMenu* menu_;
  std::vector<GroupSummary> summaries_;
  std::map<FrameKey, QImage> pictures_;
  bool refreshing_ = false;
  QTimer refresh_soon_;
  Worker painter_;
};

}  // namespace cairn::ui
