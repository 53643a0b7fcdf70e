#include "ui/widgets/radius_control.hpp"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QSlider>
#include <QSpinBox>
#include <cmath>

#include "core/steps/edit.hpp"

namespace cairn::ui {
namespace {

constexpr int kPositions = 10'000;
// The scale is linear below about this radius and logarithmic above it.
constexpr double kKnee = 6;
constexpr int kDefaultRadius = 5;
constexpr int kWheelNotch = 120;

int steps_for_key(int key) {
  switch (key) {
    case Qt::Key_Right:
    case Qt::Key_Up: return 1;
    case Qt::Key_Left:
    case Qt::Key_Down: return -1;
    case Qt::Key_PageUp: return 10;
    case Qt::Key_PageDown: return -10;
    default: return 0;
  }
}

}  // namespace

int RadiusControl::radius_at(int position) {
  return qRound(kKnee * std::expm1(std::log1p(kMaxRadius / kKnee) * position / kPositions));
}

int RadiusControl::position_of(int radius) {
  return qRound(kPositions * std::log1p(radius / kKnee) / std::log1p(kMaxRadius / kKnee));
}

RadiusControl::RadiusControl() : slider_(new QSlider(Qt::Horizontal)), box_(new QSpinBox) {
  slider_->setObjectName("radius_slider");
  slider_->setAccessibleName(tr("Radius"));
  slider_->setRange(0, kPositions);
  slider_->setValue(position_of(kDefaultRadius));
  slider_->installEventFilter(this);
  box_->setObjectName("radius_box");
  box_->setAccessibleName(tr("Radius in pixels"));
  box_->setRange(0, kMaxRadius);
  box_->setValue(kDefaultRadius);
  box_->setSuffix(tr(" px"));
  box_->setButtonSymbols(QAbstractSpinBox::NoButtons);
  box_->setAlignment(Qt::AlignCenter);
  box_->setFixedWidth(58);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(8);
  layout->addWidget(slider_, 1);
  layout->addWidget(box_);

  recently_stepped_.setSingleShot(true);
  recently_stepped_.setInterval(900);
  connect(&recently_stepped_, &QTimer::timeout, this, &RadiusControl::changed);
  connect(slider_, &QSlider::sliderPressed, this, &RadiusControl::adjusted);
  connect(slider_, &QSlider::sliderReleased, this, &RadiusControl::changed);
  connect(slider_, &QSlider::valueChanged, this,
          [this](int position) { box_->setValue(radius_at(position)); });
  connect(box_, &QSpinBox::valueChanged, this, [this](int radius) {
    if (radius_at(slider_->value()) != radius) slider_->setValue(position_of(radius));
    if (!slider_->isSliderDown()) recently_stepped_.start();
    emit adjusted();
  });
}

int RadiusControl::radius() const {
  return box_->value();
}

void RadiusControl::show_radius(int radius) {
  if (radius == box_->value()) return;
  const QSignalBlocker quiet_box(box_);
  const QSignalBlocker quiet_slider(slider_);
  box_->setValue(radius);
  slider_->setValue(position_of(radius));
}

bool RadiusControl::adjusting() const {
  return slider_->isSliderDown() || recently_stepped_.isActive();
}

bool RadiusControl::eventFilter(QObject* /*watched*/, QEvent* event) {
  int steps = 0;
  if (event->type() == QEvent::KeyPress) {
    steps = steps_for_key(static_cast<QKeyEvent*>(event)->key());
    if (steps == 0) return false;
  } else if (event->type() == QEvent::Wheel) {
    // Touchpads send fractions of a notch.
    wheel_remainder_ += static_cast<QWheelEvent*>(event)->angleDelta().y();
    steps = wheel_remainder_ / kWheelNotch;
    wheel_remainder_ %= kWheelNotch;
  } else {
    return false;
  }
  box_->setValue(radius() + steps);
  return true;
}

}  // namespace cairn::ui
