#pragma once

#include <QWidget>

class QLabel;
class QMenu;
class QPushButton;

namespace cairn::ui {

class Session;

/// Says what Cairn took the batch for, and offers the other kinds.
class SceneCard : public QWidget {
  Q_OBJECT

 public:
  explicit SceneCard(Session& session);

 private:
  void refresh();
  QString describe_setup() const;

  Session& session_;
  QLabel* name_;
  QLabel* setup_;
  QPushButton* other_;
  QMenu* menu_;
};

}  // namespace cairn::ui
