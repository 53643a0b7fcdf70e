#include "ui/widgets/image_canvas.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "core/image/maths.hpp"
#include "ui/base/theme.hpp"
#include "ui/widgets/canvas_painting.hpp"

namespace cairn::ui {
namespace {

constexpr int kMargin = 12;
constexpr int kClickSlack = 4;
constexpr int kWipeReach = 11;
constexpr double kWipeStep = 0.05;
constexpr int kKeyPanDistance = 80;
constexpr double kZoomPerWheelNotch = 1.25;

}  // namespace

ImageCanvas::ImageCanvas() {
  setAccessibleName(tr("Preview"));
  setAccessibleDescription(tr("The arrow keys step through the frames. Enter plots the middle pixel."));
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setCursor(Qt::CrossCursor);
  setMinimumSize(240, 160);
}

void ImageCanvas::set_image_size(QSize size) {
  if (size == viewport_.image_size()) return;
  if (!viewport_.resembles(size)) rendering_ = {};
  beside_ = overlay_ = {};
  viewport_.set_image_size(size);
  moved();
}

void ImageCanvas::show_rendering(const Rendering& rendering) {
  if (rendering.view.image != rendering_.view.image && !strokes_.empty())
    strokes_.erase(strokes_.begin(), strokes_.end() - (dragged_from_ && drag_ == Drag::draw ? 1 : 0));
  rendering_ = rendering;
  update();
}

void ImageCanvas::show_beside(const Rendering& rendering, const QString& title) {
  beside_ = rendering;
  beside_title_ = title;
  update();
}

void ImageCanvas::show_overlay(const Rendering& rendering) {
  overlay_ = rendering;
  update();
}

void ImageCanvas::set_wipe(double share) {
  wipe_ = std::clamp(share, 0.0, 1.0);
  update();
}

void ImageCanvas::set_marker(std::optional<QPoint> pixel) {
  if (std::exchange(marker_, pixel) != pixel) update();
}

void ImageCanvas::set_badges(const QString& title, const QString& caution) {
  if (title == title_ && caution == caution_) return;
  title_ = title;
  caution_ = caution;
  update();
}

void ImageCanvas::set_footprint(const std::optional<Morph>& footprint) {
  if (std::exchange(footprint_, footprint) != footprint) update();
}

void ImageCanvas::take_tool(Tool tool) {
  tool_ = tool;
  setFocus();
}

void ImageCanvas::drop_tool() {
  if (std::exchange(tool_, Tool::none) == Tool::none) return;
  dragged_from_.reset();
  strokes_.clear();
  update();
  emit tool_dropped();
}

void ImageCanvas::set_brush_radius(int radius) {
  if (std::exchange(brush_radius_, radius) != radius) update();
}

void ImageCanvas::extend_stroke(QPointF position) {
  const QPointF place = viewport_.to_image(position * pixel_ratio_);
  QList<QPointF>& path = strokes_.back();
  if (path.empty() || QLineF(path.back(), place).length() > brush_radius_ / 4.0) path << place;
  update();
}

void ImageCanvas::paint_strokes(QPainter& painter) const {
  const double radius = brush_radius_ * viewport_.zoom();
  for (const QList<QPointF>& stroke : strokes_) paint_stroke(painter, viewport_, stroke, radius, beside_);
  if (brush_at_) paint_brush(painter, *brush_at_ * pixel_ratio_, radius);
}

void ImageCanvas::fit() {
  viewport_.fit();
  moved();
}

void ImageCanvas::zoom_to(double zoom) {
  viewport_.zoom_to(zoom, viewport_.screen_centre());
  moved();
}

void ImageCanvas::measure_screen() {
  pixel_ratio_ = devicePixelRatioF();
  viewport_.set_screen_size(size() * pixel_ratio_, qRound(kMargin * pixel_ratio_));
  moved();
}

void ImageCanvas::moved() {
  update();
  emit viewport_changed();
}

void ImageCanvas::paintEvent(QPaintEvent* /*event*/) {
  // Qt 6.4 sends no event when the window moves to a screen with another scale.
  if (pixel_ratio_ != devicePixelRatioF()) measure_screen();
  QPainter painter(this);
  painter.fillRect(rect(), theme::colours().canvas);
  if (rendering_.pixels.isNull()) return;
  painter.scale(1 / pixel_ratio_, 1 / pixel_ratio_);
  paint_rendering(painter, viewport_, rendering_);
  paint_overlay(painter, viewport_, overlay_);
  if (comparing()) {
    painter.setClipRect(QRect(0, 0, qRound(wipe_x() * pixel_ratio_), qRound(height() * pixel_ratio_)));
    paint_rendering(painter, viewport_, beside_);
    painter.setClipping(false);
  }
  if (tool_ == Tool::brush) paint_strokes(painter);
  if (footprint_) paint_footprint(painter, viewport_, *footprint_);
  painter.resetTransform();
  painter.setRenderHint(QPainter::Antialiasing);
  if (dragged_from_ && drag_ == Drag::draw && tool_ != Tool::brush) paint_drawing(painter);
  paint_marks(painter);
  painter.end();
  emit painted();
}

QRectF ImageCanvas::picture_area() const {
  const QRectF image(viewport_.to_screen({0, 0}) / pixel_ratio_,
                     QSizeF(viewport_.image_size()) * viewport_.zoom() / pixel_ratio_);
  return image.intersected(rect());
}

double ImageCanvas::wipe_x() const {
  const QRectF area = picture_area();
  return std::round(area.left() + wipe_ * area.width());
}

bool ImageCanvas::on_wipe(QPointF position) const {
  return comparing() && std::abs(position.x() - wipe_x()) <= kWipeReach;
}

void ImageCanvas::paint_drawing(QPainter& painter) const {
  const QRectF kept = QRectF(*dragged_from_, drawn_to_).normalized() & picture_area();
  painter.setPen(QPen(theme::colours(theme::Look::dark).warning, 1.5));
  if (tool_ == Tool::line) return painter.drawLine(*dragged_from_, drawn_to_);
  for (const QRect& outside : QRegion(picture_area().toRect()) - kept.toRect())
    painter.fillRect(outside, QColor(0, 0, 0, 150));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(kept);
}

void ImageCanvas::paint_marks(QPainter& painter) const {
  const theme::Colours& colours = theme::colours();
  const QRectF area = picture_area();
  if (marker_) {
    paint_marker(painter, viewport_.to_screen(QPointF(*marker_) + QPointF(0.5, 0.5)) / pixel_ratio_,
                 viewport_.zoom() / pixel_ratio_);
  }
  const auto fitted = [this](const QString& text) {
    return fontMetrics().elidedText(text, Qt::ElideMiddle, width() / 3);
  };
  const int top = qRound(area.top()) + 10;
  if (comparing()) {
    paint_wipe(painter, wipe_x(), area.top(), area.bottom());
    paint_badge(painter, fitted(beside_title_), {std::min(qRound(area.left()), width() / 4) + 10, top},
                Qt::RightEdge, colours.text);
  }
  const QPoint corner(std::max(qRound(area.right()), width() * 3 / 4) - 10, top);
  paint_badge(painter, caution_, paint_badge(painter, fitted(title_), corner, Qt::LeftEdge, colours.text),
              Qt::LeftEdge, colours.warning);
  if (!hasFocus() || !focused_by_key_) return;
  painter.setPen(colours.accent);
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5));
}

void ImageCanvas::focusInEvent(QFocusEvent* event) {
  focused_by_key_ = event->reason() == Qt::TabFocusReason || event->reason() == Qt::BacktabFocusReason;
  update();
}

void ImageCanvas::resizeEvent(QResizeEvent* /*event*/) {
  measure_screen();
}

void ImageCanvas::wheelEvent(QWheelEvent* event) {
  const double notches = event->angleDelta().y() / 120.0;
  const QPointF position = event->position() * pixel_ratio_;
  viewport_.zoom_to(viewport_.zoom() * maths::pow(kZoomPerWheelNotch, notches), position);
  moved();
  emit pointed_at(viewport_.pixel_at(position));
}

void ImageCanvas::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::RightButton) return;
  dragged_from_ = event->position();
  drawn_to_ = event->position();
  drag_ = on_wipe(event->position()) ? Drag::wipe : Drag::undecided;
  if (tool_ == Tool::none || event->button() != Qt::LeftButton) return;
  if (tool_ != Tool::brush) {
    drag_ = Drag::draw;
  } else if (drag_ != Drag::wipe && !rendering_.pixels.isNull()) {
    drag_ = Drag::draw;
    strokes_.emplace_back();
    extend_stroke(event->position());
  }
}

void ImageCanvas::mouseMoveEvent(QMouseEvent* event) {
  const QPointF position = event->position();
  brush_at_ = position;
  if (tool_ == Tool::brush) update();
  if (!dragged_from_) {
    setCursor(on_wipe(position) ? Qt::SplitHCursor : Qt::CrossCursor);
  } else if (drag_ == Drag::draw) {
    drawn_to_ = position;
    if (tool_ == Tool::brush) extend_stroke(position);
    update();
  } else if (drag_ == Drag::wipe) {
    set_wipe((position.x() - picture_area().left()) / std::max(1.0, picture_area().width()));
  } else if (drag_ == Drag::pan || (position - *dragged_from_).manhattanLength() > kClickSlack) {
    drag_ = Drag::pan;
    setCursor(Qt::ClosedHandCursor);
    viewport_.pan((position - *dragged_from_) * pixel_ratio_);
    dragged_from_ = position;
    moved();
  }
  emit pointed_at(viewport_.pixel_at(position * pixel_ratio_));
}

void ImageCanvas::mouseReleaseEvent(QMouseEvent* event) {
  if (dragged_from_ && drag_ == Drag::draw && tool_ == Tool::brush) {
    dragged_from_.reset();
    // A copy, since whoever takes it may drop the tool.
    emit brushed(QList(strokes_.back()));
  } else if (dragged_from_ && drag_ == Drag::draw &&
             (event->position() - *dragged_from_).manhattanLength() > kClickSlack) {
    emit drawn(viewport_.to_image(*dragged_from_ * pixel_ratio_),
               viewport_.to_image(event->position() * pixel_ratio_));
    drop_tool();
  }
  const bool clicked = std::exchange(dragged_from_, std::nullopt) && drag_ == Drag::undecided;
  setCursor(on_wipe(event->position()) ? Qt::SplitHCursor : Qt::CrossCursor);
  if (clicked && event->button() == Qt::LeftButton)
    emit picked(viewport_.pixel_at(event->position() * pixel_ratio_));
}

void ImageCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (tool_ == Tool::brush) return;
  if (viewport_.fitted()) {
    viewport_.zoom_to(1, event->position() * pixel_ratio_);
  } else {
    viewport_.fit();
  }
  moved();
}

void ImageCanvas::leaveEvent(QEvent* /*event*/) {
  brush_at_.reset();
  if (tool_ == Tool::brush) update();
  emit pointed_at(std::nullopt);
}

void ImageCanvas::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const QPointF direction((key == Qt::Key_Left) - (key == Qt::Key_Right),
                          (key == Qt::Key_Up) - (key == Qt::Key_Down));
  if (key == Qt::Key_Escape && tool_ != Tool::none) {
    drop_tool();
  } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
    emit picked(viewport_.pixel_at(viewport_.screen_centre()));
  } else if (key == Qt::Key_Comma || key == Qt::Key_Period) {
    set_wipe(wipe_ + (key == Qt::Key_Comma ? -kWipeStep : kWipeStep));
  } else if (direction.isNull()) {
    QWidget::keyPressEvent(event);
  } else if (event->modifiers().testFlag(Qt::ShiftModifier)) {
    viewport_.pan(direction * kKeyPanDistance * pixel_ratio_);
    moved();
  } else if (event->modifiers().testFlag(Qt::ControlModifier)) {
    const QPoint from = marker_.value_or(viewport_.to_image(viewport_.screen_centre()).toPoint());
    const QPoint pixel = from - direction.toPoint();
    if (QRect({}, viewport_.image_size()).contains(pixel)) emit picked(pixel);
  } else {
    emit stepped(direction.x() + direction.y() > 0 ? -1 : 1);
  }
}

}  // namespace cairn::ui
