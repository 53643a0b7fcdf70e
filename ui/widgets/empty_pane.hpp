#pragma once

#include <QWidget>

class QBoxLayout;

namespace cairn::ui {

/// Invites the first drop.
class EmptyPane : public QWidget {
  Q_OBJECT

 public:
  EmptyPane(QAction* add_images, QAction* try_sample);

  /// Offers the first few of these.
  void show_recent(const QList<QAction*>& recent);

 private:
  QBoxLayout* recent_;
};

}  // namespace cairn::ui
