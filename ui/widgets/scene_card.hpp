#pragma once

#include <QWidget>
#include <array>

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
  QWidget* make_candidates();
  void refresh();
  void refresh_candidates();
  QString describe_setup() const;

  Session& session_;
  QLabel* name_;
  QLabel* setup_;
  QPushButton* other_;
  QMenu* menu_;
  QLabel* caveat_;
  /// Where the evidence is split: the scene as it was read, and the other.
  std::array<QPushButton*, 2> pictures_{};
  std::array<QLabel*, 2> captions_{};
  QWidget* candidates_;
};

}  // namespace cairn::ui
