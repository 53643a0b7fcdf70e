#pragma once

#include "ui/models/viewport.hpp"
#include "ui/workers/preview_worker.hpp"

class QPainter;

// What ImageCanvas draws.

namespace cairn::ui {

// These five work in device pixels.

void paint_rendering(QPainter& painter, const Viewport& viewport, const Rendering& rendering);
/// The same, without chequers under what is clear.
void paint_overlay(QPainter& painter, const Viewport& viewport, const Rendering& rendering);
/// Outlines the footprint at true scale, in the middle of the screen.
void paint_footprint(QPainter& painter, const Viewport& viewport, const Morph& morph);
/// Sketches a stroke with a hard edge: in the source's pixels, or as a tint if that has none.
void paint_stroke(QPainter& painter, const Viewport& viewport, const QList<QPointF>& path, double radius,
                  const Rendering& source);
void paint_brush(QPainter& painter, QPointF centre, double radius);

/// A label that grows from `corner` towards `side`. Returns where the next one starts.
QPoint paint_badge(QPainter& painter, const QString& text, QPoint corner, Qt::Edge side,
                   const QColor& colour);
/// The line between the two pictures, with its grip.
void paint_wipe(QPainter& painter, double x, double top, double bottom);
void paint_marker(QPainter& painter, QPointF centre, double pixel_side);

}  // namespace cairn::ui
