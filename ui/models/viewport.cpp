#include "ui/models/viewport.hpp"

#include <algorithm>
#include <cmath>

namespace cairn::ui {
namespace {

double keep_in_view(double centre, double image_side, double visible_side) {
  if (visible_side >= image_side) return image_side / 2;
  return std::clamp(centre, visible_side / 2, image_side - visible_side / 2);
}

}  // namespace

bool Viewport::resembles(QSize size) const {
  const auto near = [](int left, int right) { return std::abs(left - right) * 6 <= std::max(left, right); };
  return near(size.width(), image_.width()) && near(size.height(), image_.height());
}

void Viewport::set_image_size(QSize size) {
  fitted_ = fitted_ || !resembles(size);
  image_ = size;
  settle();
}

void Viewport::set_screen_size(QSize size, int margin) {
  screen_ = size.expandedTo({1, 1});
  margin_ = margin;
  settle();
}

void Viewport::fit() {
  fitted_ = true;
  settle();
}

void Viewport::zoom_to(double zoom, QPointF anchor) {
  const QPointF held = to_image(anchor);
  zoom_ = std::clamp(zoom, std::min(fit_zoom(), 1.0), kMaxZoom);
  fitted_ = zoom_ == fit_zoom();
  centre_ = held - (anchor - screen_centre()) / zoom_;
  settle();
}

void Viewport::pan(QPointF distance) {
  centre_ -= distance / zoom_;
  settle();
}

Rect Viewport::visible_region() const {
  const QRectF screen(to_image({0, 0}), QSizeF(screen_) / zoom_);
  const QRect region = screen.intersected(QRectF({}, image_)).toAlignedRect();
  return Rect{region.x(), region.y(), region.width(), region.height()}.clipped(
      {0, 0, image_.width(), image_.height()});
}

int Viewport::reduction() const {
  return std::max(1, static_cast<int>(1 / zoom_));
}

std::optional<QPoint> Viewport::pixel_at(QPointF screen_point) const {
  const QPointF point = to_image(screen_point);
  const QPoint pixel(static_cast<int>(std::floor(point.x())), static_cast<int>(std::floor(point.y())));
  if (!QRect({}, image_).contains(pixel)) return std::nullopt;
  return pixel;
}

double Viewport::fit_zoom() const {
  if (image_.isEmpty()) return 1;
  const QSizeF room = (screen_ - QSize(margin_, margin_) * 2).expandedTo({1, 1});
  return std::min({room.width() / image_.width(), room.height() / image_.height(), kMaxZoom});
}

QPointF Viewport::origin() const {
  // Whole device pixels, or 1:1 would blur.
  const QPointF exact = screen_centre() - centre_ * zoom_;
  return {std::round(exact.x()), std::round(exact.y())};
}

void Viewport::settle() {
  if (fitted_) zoom_ = fit_zoom();
  centre_ = {keep_in_view(centre_.x(), image_.width(), screen_.width() / zoom_),
             keep_in_view(centre_.y(), image_.height(), screen_.height() / zoom_)};
}

}  // namespace cairn::ui
