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
    /// Whether the ends of both ranges are written beside the dots.
    bool has_axes = false;
    /// Set if there is a line to drag, which stands at this value.
    std::optional<double> limit = {};
    bool higher_is_worse = false;
  };

  DotPlot();

  const Plot& plot() const { return plot_; }
  QPointF position_of(int dot) const;
  double y_of(double value) const;

  void set_plot(Plot plot);
  /// Rings a dot; -1 for none.
  void set_current(int dot);

 signals:
  void picked(int dot);
  /// The user has let go of the limit, or stepped it with Up or Down.
  void limit_moved(double value);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QRectF field() const;
  bool on_limit(QPointF position) const;
  void step_limit(int direction);
  void paint_axes(QPainter& painter) const;
  void paint_limit(QPainter& painter) const;
  int dot_near(QPointF position) const;
  void paint_dots(QPainter& painter) const;
  void paint_names(QPainter& painter) const;

  Plot plot_;
  double least_ = 0;
  double most_ = 1;
  int current_ = -1;
  bool dragging_ = false;
};

}  // namespace cairn::ui
