#pragma once

#include <QWidget>

#include "core/steps/levels.hpp"
#include "ui/models/histogram.hpp"

namespace cairn::ui {

/// Draws a picture's levels from black to white, with handles for black, the middle and white.
class HistogramView : public QWidget {
  Q_OBJECT

 public:
  HistogramView();

  const Histogram& histogram() const { return histogram_; }
  void set_histogram(const Histogram& histogram);
  void show_levels(const step::Levels& levels);
  /// Where a handle for that share of the way from black to white lies.
  double x_of(double share) const;

 signals:
  void levels_dragged(const cairn::step::Levels& levels);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  /// Black, the middle and white, as such shares.
  std::array<double, 3> handles() const;

  step::Levels levels_;
  /// The one that is being dragged; -1 for none.
  int held_ = -1;
  Histogram histogram_{};
};

}  // namespace cairn::ui
