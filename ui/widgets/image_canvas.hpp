#pragma once

#include <QWidget>

#include "ui/models/viewport.hpp"
#include "ui/workers/preview_worker.hpp"

namespace cairn::ui {

/// Paints a rendering, with another beside it and an overlay. Zooms, pans and picks by mouse and keys.
class ImageCanvas : public QWidget {
  Q_OBJECT

 public:
  /// With one, a drag draws in place of panning.
  enum class Tool { none, rectangle, line, brush };

  ImageCanvas();

  const Viewport& viewport() const { return viewport_; }
  /// What is on screen; its pixels are null if nothing is.
  const Rendering& rendering() const { return rendering_; }
  const QString& caution() const { return caution_; }
  const std::optional<Morph>& footprint() const { return footprint_; }
  Tool tool() const { return tool_; }
  bool comparing() const { return !beside_.pixels.isNull(); }
  /// Where the wipe lies in the widget.
  double wipe_x() const;

  void set_image_size(QSize size);
  void show_rendering(const Rendering& rendering);
  /// Shows another picture left of the wipe; one without pixels ends that.
  void show_beside(const Rendering& rendering, const QString& title);
  void show_overlay(const Rendering& rendering);
  /// From 0 at the left of the visible picture to 1 at its right.
  void set_wipe(double share);
  void set_marker(std::optional<QPoint> pixel);
  /// `title` names the picture, and `caution` says why it is not the final one.
  void set_badges(const QString& title, const QString& caution);
  /// Outlines a footprint at true scale, or none.
  void set_footprint(const std::optional<Morph>& footprint);

  void take_tool(Tool tool);
  void drop_tool();
  /// In the picture's pixels.
  void set_brush_radius(int radius);

  void fit();
  void zoom_to(double zoom);

 signals:
  void viewport_changed();
  void pointed_at(std::optional<QPoint> pixel);
  /// A click on a pixel, or beside the image.
  void picked(std::optional<QPoint> pixel);
  /// An arrow key asks for the frame before (-1) or after (1).
  void stepped(int step);
  /// With a tool, in the picture's pixels. The tool is dropped afterwards.
  void drawn(QPointF from, QPointF to);
  /// With the brush, which stays in hand.
  void brushed(const QList<QPointF>& path);
  void tool_dropped();
  /// A picture has just been drawn.
  void painted();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void focusInEvent(QFocusEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  enum class Drag { undecided, pan, wipe, draw };

  void measure_screen();
  void moved();
  QRectF picture_area() const;
  bool on_wipe(QPointF position) const;
  void paint_drawing(QPainter& painter) const;
  void extend_stroke(QPointF position);
  void paint_strokes(QPainter& painter) const;
  void paint_marks(QPainter& painter) const;

  Viewport viewport_;
  double pixel_ratio_ = 1;
  Rendering rendering_;
  Rendering beside_;
  Rendering overlay_;
  double wipe_ = 0.5;
  std::optional<QPoint> marker_;
  QString beside_title_;
  QString title_;
  QString caution_;
  std::optional<Morph> footprint_;
  std::optional<QPointF> dragged_from_;
  Tool tool_ = Tool::none;
  QPointF drawn_to_;
  int brush_radius_ = 1;
  std::optional<QPointF> brush_at_;
  /// The strokes that the rendering lacks so far, which are sketched over it. The last may be under way.
  std::vector<QList<QPointF>> strokes_;
  Drag drag_ = Drag::undecided;
  bool focused_by_key_ = false;
};

}  // namespace cairn::ui
