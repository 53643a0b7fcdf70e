#pragma once

#include <QTimer>
#include <QWidget>

class QSlider;
class QSpinBox;

namespace cairn::ui {

/// A slider that is fine at small radii, with a number box. Arrow keys and the wheel step by one pixel.
class RadiusControl : public QWidget {
  Q_OBJECT

 public:
  RadiusControl();

  /// The slider's scale. Every radius has a position of its own.
  static int radius_at(int position);
  static int position_of(int radius);

  int radius() const;
  /// Shows a radius that was set elsewhere, without a signal.
  void show_radius(int radius);
  /// Whether the user is dragging, or has just stepped.
  bool adjusting() const;

 signals:
  /// The radius or adjusting() changed.
  void changed();
  /// The user set the radius.
  void adjusted();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QSlider* slider_;
  QSpinBox* box_;
  QTimer recently_stepped_;
  int wheel_remainder_ = 0;
};

}  // namespace cairn::ui
