#pragma once

#include <QWidget>
#include <functional>
#include <optional>

namespace cairn::ui {

/// One value for each frame, from left to right. A click or the arrow keys pick a dot.
class DotPlot : public QWidget {
  Q_OBJECT

 public:
  struct Dot {
    /// NaN leaves a gap.
    double value = 0;
    /// Rejected, or left out.
    bool flagged = false;
  };
  struct Plot {
    std::vector<Dot> dots = {};
    std::optional<double> line = {};
    /// The values between these two are shaded.
    std::optional<std::pair<double, double>> band = {};
    /// A dot's frame, and its value in words.
    std::function<QString(int)> name = {};
    std::function<QString(double)> describe = {};
    /// Shown when there are no dots.
    QString placeholder = {};
  };

  DotPlot();

  const Plot& plot() const { return plot_; }
  QPointF position_of(int dot) const;

  void set_plot(Plot plot);
  /// Rings a dot; -1 for none.
  void set_current(int dot);

 signals:
  void picked(int dot);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  double y_of(double value) const;
  int dot_near(QPointF position) const;
  void paint_dots(QPainter& painter) const;
  void paint_names(QPainter& painter) const;

  Plot plot_;
  double least_ = 0;
  double most_ = 1;
  int current_ = -1;
};

}  // namespace cairn::ui
