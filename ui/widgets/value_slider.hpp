#pragma once

#include <QWidget>

class QDoubleSpinBox;
class QSlider;

namespace cairn::ui {

/// A slider over the usual values, with a number box that takes any allowed one.
class ValueSlider : public QWidget {
  Q_OBJECT

 public:
  struct Range {
    double least;
    double usual_most;
    double most;
    int decimals = 0;
    /// The lowest that can be typed.
    double lowest = least;
  };

  /// Its parts are called NAME_slider and NAME_box.
  ValueSlider(const QString& name, const Range& range, const QString& suffix = {});

  /// Shows a value that was set elsewhere, without a signal.
  void show_value(double value);
  /// For both the slider and the box, without a signal.
  void set_most(double most);

 signals:
  void edited(double value);

 protected:
  bool event(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  double steps_per_unit_;
  QSlider* slider_;
  QDoubleSpinBox* box_;
};

}  // namespace cairn::ui
