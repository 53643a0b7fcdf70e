#include "ui/widgets/canvas_painting.hpp"

#include <QPainter>
#include <QPainterPath>
#include <cmath>

#include "ui/base/theme.hpp"

namespace cairn::ui {
namespace {

constexpr int kBadgeHeight = 24;
constexpr QColor kShadow{0, 0, 0, 130};

/// Shows through where pixels are missing or transparent.
QBrush chequers() {
  QImage tile(16, 16, QImage::Format_RGB32);
  tile.fill(theme::colours().control);
  QPainter painter(&tile);
  painter.fillRect(0, 0, 8, 8, theme::colours().raised);
  painter.fillRect(8, 8, 8, 8, theme::colours().raised);
  painter.end();
  return {tile};
}

/// The edge of the footprint's pixels, around the middle of its centre pixel.
QPolygonF outline(const Morph& morph) {
  QPolygonF right;
  for (int row = -morph.radius; row <= morph.radius; ++row) {
    const double x = half_width(morph.footprint, morph.radius, row) + 0.5;
    if (!right.isEmpty() && right.back().x() == x) {
      right.back().setY(row + 0.5);
    } else {
      right << QPointF(x, row - 0.5) << QPointF(x, row + 0.5);
    }
  }
  QPolygonF whole = right;
  for (const QPointF& corner : right) whole << -corner;
  return whole;
}

void paint_pixels(QPainter& painter, const Viewport& viewport, const Rendering& rendering, bool on_chequers) {
  // Only the visible part is drawn: after a zoom, the old picture can be far larger than QPainter copes with.
  const Rect& region = rendering.region;
  const Rect shown = viewport.visible_region().clipped(region);
  if (shown.empty() || rendering.pixels.isNull()) return;
  const QRectF source(QPointF(shown.x - region.x, shown.y - region.y) / rendering.reduction,
                      QSizeF(shown.width, shown.height) / rendering.reduction);
  const QRectF target(viewport.to_screen(QPointF(shown.x, shown.y)),
                      (QSizeF(shown.width, shown.height) * viewport.zoom()).expandedTo({1, 1}));
  if (on_chequers) painter.fillRect(target, chequers());
  const bool show_single_pixels = rendering.reduction == 1 && (viewport.zoom() == 1 || viewport.zoom() >= 2);
  painter.setRenderHint(QPainter::SmoothPixmapTransform, !show_single_pixels);
  painter.drawImage(target, rendering.pixels, source);
}

}  // namespace

void paint_rendering(QPainter& painter, const Viewport& viewport, const Rendering& rendering) {
  paint_pixels(painter, viewport, rendering, rendering.pixels.hasAlphaChannel());
}

void paint_overlay(QPainter& painter, const Viewport& viewport, const Rendering& rendering) {
  paint_pixels(painter, viewport, rendering, false);
}

void paint_footprint(QPainter& painter, const Viewport& viewport, const Morph& morph) {
  const QPointF middle = viewport.to_image(viewport.screen_centre());
  const QPointF centre(std::floor(middle.x()) + 0.5, std::floor(middle.y()) + 0.5);
  QPolygonF edge = outline(morph);
  for (QPointF& corner : edge) corner = viewport.to_screen(centre + corner);
  painter.setBrush(Qt::NoBrush);
  painter.setRenderHint(QPainter::Antialiasing, viewport.zoom() < 2);
  // Hairlines are far quicker than wide strokes; the dark one keeps the outline visible on white.
  painter.setPen(QPen(Qt::black, 0));
  painter.drawPolygon(edge.translated(1, 1));
  painter.setPen(QPen(theme::colours(theme::Look::dark).warning, 0));
  painter.drawPolygon(edge);
}

void paint_stroke(QPainter& painter, const Viewport& viewport, const QList<QPointF>& path, double radius,
                  const Rendering& source) {
  // The soft brush covers half at three quarters of its radius.
  QPainterPathStroker stroker(QPen(Qt::black, 1.5 * radius, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  QPainterPath line(viewport.to_screen(path.front()) + QPointF(0.1, 0));
  for (const QPointF place : path) line.lineTo(viewport.to_screen(place));
  const QPainterPath shape = stroker.createStroke(line);
  if (source.pixels.isNull()) return painter.fillPath(shape, QColor(255, 255, 255, 70));
  painter.setClipPath(shape);
  paint_rendering(painter, viewport, source);
  painter.setClipping(false);
}

void paint_brush(QPainter& painter, QPointF centre, double radius) {
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(Qt::black, 0));
  painter.drawEllipse(centre, radius + 1, radius + 1);
  painter.setPen(QPen(Qt::white, 0));
  painter.drawEllipse(centre, radius, radius);
}

QPoint paint_badge(QPainter& painter, const QString& text, QPoint corner, Qt::Edge side,
                   const QColor& colour) {
  if (text.isEmpty()) return corner;
  const int width = painter.fontMetrics().horizontalAdvance(text) + 24;
  const QRect box(corner.x() - (side == Qt::LeftEdge ? width : 0), corner.y(), width, kBadgeHeight);
  painter.setPen(theme::colours().line);
  painter.setBrush(theme::colours().panel);
  painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
  painter.setPen(colour);
  painter.drawText(box, Qt::AlignCenter | Qt::TextSingleLine, text);
  return corner + QPoint(side == Qt::LeftEdge ? -width - 6 : width + 6, 0);
}

void paint_wipe(QPainter& painter, double x, double top, double bottom) {
  painter.fillRect(QRectF(x - 1.5, top, 3, bottom - top), QColor(0, 0, 0, 60));
  painter.fillRect(QRectF(x - 1, top, 2, bottom - top), Qt::white);
  const QPointF grip(x, top + (bottom - top) * 0.78);
  painter.setPen(kShadow);
  painter.setBrush(Qt::white);
  painter.drawEllipse(grip, 11, 11);
  painter.setPen(
      QPen(theme::colours(theme::Look::dark).panel, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  for (const double side : {-1, 1}) {
    painter.drawPolyline(QPolygonF({{side * 3, -3}, {side * 6, 0}, {side * 3, 3}}).translated(grip));
  }
}

void paint_marker(QPainter& painter, QPointF centre, double pixel_side) {
  const double radius = std::max(6.0, pixel_side * 0.75 + 2);
  painter.setBrush(Qt::NoBrush);
  for (const QPen& pen : {QPen(kShadow, 3.5), QPen(Qt::white, 1.5)}) {
    painter.setPen(pen);
    painter.drawEllipse(centre, radius, radius);
  }
}

}  // namespace cairn::ui
