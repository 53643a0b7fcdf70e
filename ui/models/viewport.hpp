#pragma once

#include <QPointF>
#include <QRectF>
#include <QSize>
#include <optional>

#include "core/image/plane.hpp"

namespace cairn::ui {

/// Where an image lies on the screen. Screen positions are in device pixels.
class Viewport {
 public:
  static constexpr double kMaxZoom = 64;

  /// Whether an image of this size is likely the same scene, in another crop.
  bool resembles(QSize size) const;
  /// An image that resembles the last keeps the zoom and position; any other is fitted.
  void set_image_size(QSize size);
  /// A fitted image keeps `margin` free on every side.
  void set_screen_size(QSize size, int margin);

  void fit();
  /// Keeps the image point under `anchor` in place. Zooming out ends at the fit, or at 1:1 if that is less.
  void zoom_to(double zoom, QPointF anchor);
  void pan(QPointF distance);

  /// Device pixels per image pixel.
  double zoom() const { return zoom_; }
  bool fitted() const { return fitted_; }
  QSize image_size() const { return image_; }
  QPointF screen_centre() const { return QRectF({}, screen_).center(); }

  Rect visible_region() const;
  /// The strongest reduction that still gives each device pixel a picture pixel of its own.
  int reduction() const;

  QPointF to_screen(QPointF image_point) const { return origin() + image_point * zoom_; }
  QPointF to_image(QPointF screen_point) const { return (screen_point - origin()) / zoom_; }
  std::optional<QPoint> pixel_at(QPointF screen_point) const;

 private:
  double fit_zoom() const;
  QPointF origin() const;
  void settle();

  QSize image_{0, 0};
  QSize screen_{1, 1};
  int margin_ = 0;
  double zoom_ = 1;
  /// The image point at the middle of the screen.
  QPointF centre_;
  bool fitted_ = true;
};

}  // namespace cairn::ui
