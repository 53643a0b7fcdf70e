#pragma once

#include <QWidget>

#include "ui/session/viewer.hpp"

class QLabel;
class QSlider;

namespace cairn::ui {

/// Sliders through a volume's slices and time points. One along an axis that the result still has pages
/// through the result, and one along the stacked axis shows the frames.
class PageBar : public QWidget {
  Q_OBJECT

 public:
  PageBar(Session& session, Viewer& viewer);

 private:
  struct Axis {
    QWidget* row = nullptr;
    QSlider* slider = nullptr;
    QLabel* place = nullptr;
  };

  Axis make_axis(const QString& letter, const QString& name);
  /// The first row of the file that the sliders go through; -1 if there is none.
  int volume_row() const;
  void move(const Axis& axis);
  void show_result_page();
  void refresh();

  Session& session_;
  Viewer& viewer_;
  Axis z_;
  Axis t_;
};

}  // namespace cairn::ui
