#pragma once

#include <QWidget>

#include "ui/session/viewer.hpp"

class QLabel;

namespace cairn::ui {

/// The bottom of the window: the device, the running job, every message, and the preview's timing.
class StatusPanel : public QWidget {
  Q_OBJECT

 public:
  StatusPanel(Session& session, Viewer& viewer, const QString& gpu_support);

 private:
  QWidget* make_progress_row();
  QWidget* make_message_list();
  void count_problems();

  Session& session_;
  QLabel* problems_;
};

}  // namespace cairn::ui
