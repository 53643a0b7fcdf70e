#include "ui/widgets/value_slider.hpp"

#include <QBoxLayout>
#include <QDoubleSpinBox>
#include <QEvent>
#include <QSlider>
#include <cmath>

#include "core/image/maths.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

/// Shows a point, as the rest of the window does, and takes a comma too. Qt's box drops the one that its
/// locale does not use, which turns 2.5 into 25.
class DecimalBox : public QDoubleSpinBox {
 public:
  DecimalBox() { setLocale(QLocale::c()); }

  QValidator::State validate(QString& text, int& position) const override {
    return QDoubleSpinBox::validate(text.replace(',', '.'), position);
  }
};

}  // namespace

ValueSlider::ValueSlider(const QString& name, const Range& range, const QString& suffix)
    : steps_per_unit_(maths::pow(10, range.decimals)),
      slider_(new QSlider(Qt::Horizontal)),
      box_(new DecimalBox) {
  setObjectName(name);
  slider_->setObjectName(name + "_slider");
  slider_->setRange(qRound(range.least * steps_per_unit_), qRound(range.usual_most * steps_per_unit_));
  box_->setObjectName(name + "_box");
  box_->setDecimals(range.decimals);
  box_->setRange(range.lowest, range.most);
  box_->setSingleStep(1 / steps_per_unit_);
  box_->setSuffix(suffix);
  box_->setButtonSymbols(QAbstractSpinBox::NoButtons);
  box_->setAlignment(Qt::AlignCenter);
  box_->setKeyboardTracking(false);
  box_->setFixedWidth(58);
  QBoxLayout* layout = make_row(8, this);
  layout->addWidget(slider_, 1);
  layout->addWidget(box_);
  for (QWidget* part : std::initializer_list<QWidget*>{slider_, box_}) {
    part->setFocusPolicy(Qt::StrongFocus);
    part->installEventFilter(this);
  }

  connect(slider_, &QSlider::valueChanged, this,
          [this](int step) { box_->setValue(step / steps_per_unit_); });
  connect(box_, &QDoubleSpinBox::valueChanged, this, [this](double value) {
    show_value(value);
    emit edited(value);
  });
}

void ValueSlider::show_value(double value) {
  const QSignalBlocker quiet_box(box_);
  const QSignalBlocker quiet_slider(slider_);
  if (box_->value() != value) box_->setValue(value);
  slider_->setValue(qRound(value * steps_per_unit_));
}

void ValueSlider::set_most(double most) {
  const QSignalBlocker quiet_box(box_);
  const QSignalBlocker quiet_slider(slider_);
  if (box_->maximum() != most) box_->setMaximum(most);
  slider_->setMaximum(qRound(most * steps_per_unit_));
}

bool ValueSlider::event(QEvent* event) {
  if (event->type() == QEvent::Polish) {
    slider_->setAccessibleName(accessibleName());
    box_->setAccessibleName(accessibleName());
  }
  return QWidget::event(event);
}

bool ValueSlider::eventFilter(QObject* watched, QEvent* event) {
  // Scrolling the panel must not change the settings that pass under the pointer.
  if (event->type() != QEvent::Wheel || static_cast<QWidget*>(watched)->hasFocus()) return false;
  event->ignore();
  return true;
}

}  // namespace cairn::ui
