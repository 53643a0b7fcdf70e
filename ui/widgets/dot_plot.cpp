#include "ui/widgets/dot_plot.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>
#include <set>

#include "ui/base/text.hpp"
#include "ui/base/theme.hpp"

namespace cairn::ui {
namespace {

constexpr double kInset = 13;
constexpr double kValueAxis = 52;
constexpr double kFrameAxis = 10;
constexpr double kReach = 14;
constexpr int kMostRoundDots = 400;
constexpr int kMostNamedDots = 4;

}  // namespace

DotPlot::DotPlot() {
  setMouseTracking(true);
  setFocusPolicy(Qt::TabFocus);
  QFont small = font();
  small.setPixelSize(11);
  setFont(small);
}

void DotPlot::set_plot(Plot plot) {
  if (dragging_ && plot.limit) plot.limit = plot_.limit;
  dragging_ &= plot.limit.has_value();
  plot_ = std::move(plot);
  least_ = HUGE_VAL;
  most_ = -HUGE_VAL;
  const auto include = [this](double value) {
    if (!std::isfinite(value)) return;
    least_ = std::min(least_, value);
    most_ = std::max(most_, value);
  };
  for (const Dot& dot : plot_.dots) include(dot.value);
  // A line far from its dots, such as a sum, would squash them.
  if (plot_.line && (*plot_.line < least_ || *plot_.line > most_)) plot_.line.reset();
  if (plot_.band) {
    include(plot_.band->first);
    include(plot_.band->second);
  }
  if (current_ >= std::ssize(plot_.dots)) current_ = -1;
  update();
}

void DotPlot::set_current(int dot) {
  if (std::exchange(current_, dot) != dot) update();
}

QRectF DotPlot::field() const {
  const QRectF all = QRectF(rect()).adjusted(kInset, kInset, -kInset, -kInset);
  return plot_.has_axes ? all.adjusted(kValueAxis, 0, 0, -kFrameAxis) : all;
}

double DotPlot::y_of(double value) const {
  const double share = most_ > least_ ? (std::clamp(value, least_, most_) - least_) / (most_ - least_) : 0.5;
  return field().bottom() - share * field().height();
}

QPointF DotPlot::position_of(int dot) const {
  const double share = plot_.dots.size() > 1 ? dot / static_cast<double>(plot_.dots.size() - 1) : 0.5;
  return {field().left() + share * field().width(), y_of(plot_.dots.at(dot).value)};
}

int DotPlot::dot_near(QPointF position) const {
  int nearest = -1;
  double least = kReach;
  for (int dot = 0; dot < std::ssize(plot_.dots); ++dot) {
    if (!std::isfinite(plot_.dots[dot].value)) continue;
    const double distance = QLineF(position, position_of(dot)).length();
    if (distance >= least) continue;
    least = distance;
    nearest = dot;
  }
  return nearest;
}

void DotPlot::paintEvent(QPaintEvent* /*event*/) {
  const theme::Colours& colours = theme::colours();
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(hasFocus() ? QPen(colours.accent) : QPen(Qt::NoPen));
  painter.setBrush(colours.canvas);
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
  if (least_ > most_ || plot_.dots.empty()) {
    painter.setPen(colours.muted);
    painter.drawText(rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, plot_.placeholder);
    return;
  }
  if (plot_.band) {
    QColor shade = colours.accent;
    shade.setAlpha(42);
    painter.fillRect(QRectF(QPointF(0, y_of(plot_.band->second)), QPointF(width(), y_of(plot_.band->first))),
                     shade);
  }
  if (plot_.line) painter.fillRect(QRectF(0, std::floor(y_of(*plot_.line)), width(), 1), colours.accent);
  if (plot_.has_axes) paint_axes(painter);
  if (plot_.limit) paint_limit(painter);
  paint_dots(painter);
  paint_names(painter);
}

void DotPlot::paint_axes(QPainter& painter) const {
  const QRectF area = field();
  painter.setPen(theme::colours().muted);
  for (const double value : std::set{least_, (least_ + most_) / 2, most_}) {
    painter.fillRect(QRectF(area.left() - 6, std::floor(y_of(value)), area.width() + 12, 1),
                     theme::colours().line);
    painter.drawText(QRectF(0, y_of(value) - 8, area.left() - 10, 16), Qt::AlignRight | Qt::AlignVCenter,
                     plot_.describe(value));
  }
  const int last = static_cast<int>(plot_.dots.size()) - 1;
  for (const int dot : std::set{0, last / 4, last / 2, 3 * last / 4, last})
    painter.drawText(QRectF(position_of(dot).x() - 20, area.bottom() + 6, 40, 14), Qt::AlignCenter,
                     QString::number(dot + 1));
}

void DotPlot::paint_limit(QPainter& painter) const {
  const QRectF area = field().adjusted(-6, 0, 6, 0);
  const double y = y_of(*plot_.limit);
  QColor shade = theme::colours().error;
  shade.setAlpha(36);
  painter.fillRect(
      QRectF(QPointF(area.left(), y), plot_.higher_is_worse ? area.topRight() : area.bottomRight())
          .normalized(),
      shade);
  painter.setPen(QPen(theme::colours().warning, 1, Qt::DashLine));
  painter.drawLine(QLineF(area.left(), y, area.right(), y));
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme::colours().warning);
  painter.drawRoundedRect(QRectF(area.right() - 4, y - 5, 9, 10), 3, 3);
}

bool DotPlot::on_limit(QPointF position) const {
  if (!plot_.limit || std::abs(position.y() - y_of(*plot_.limit)) > 6) return false;
  const int dot = dot_near(position);
  return dot < 0 || QLineF(position, position_of(dot)).length() > 4;
}

/// To the next dot's value.
void DotPlot::step_limit(int direction) {
  std::optional<double> next;
  for (const Dot& dot : plot_.dots) {
    if (direction * (dot.value - *plot_.limit) > 0 && (!next || direction * (dot.value - *next) < 0))
      next = dot.value;
  }
  if (next) emit limit_moved(*(plot_.limit = next));
}

void DotPlot::paint_dots(QPainter& painter) const {
  const theme::Colours& colours = theme::colours();
  const int count = static_cast<int>(plot_.dots.size());
  const double radius = std::clamp(width() / (2.6 * count), 1.0, 3.2);
  painter.setPen(Qt::NoPen);
  for (const bool flagged : {false, true}) {
    const QColor colour = flagged ? colours.error : colours.text;
    painter.setBrush(colour);
    for (int dot = 0; dot < count; ++dot) {
      if (plot_.dots[dot].flagged != flagged || !std::isfinite(plot_.dots[dot].value)) continue;
      if (count > kMostRoundDots) {
        painter.fillRect(QRect(position_of(dot).toPoint(), QSize(1, 1) * (flagged ? 2 : 1)), colour);
      } else {
        painter.drawEllipse(position_of(dot), radius, radius);
      }
    }
  }
  if (current_ < 0 || !std::isfinite(plot_.dots[current_].value)) return;
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(colours.accent, 1.5));
  painter.drawEllipse(position_of(current_), radius + 3, radius + 3);
}

void DotPlot::paint_names(QPainter& painter) const {
  QList<QRectF> taken;
  std::vector<int> flagged;
  for (int dot = 0; dot < std::ssize(plot_.dots) && std::ssize(flagged) <= kMostNamedDots; ++dot) {
    if (!std::isfinite(plot_.dots[dot].value)) continue;
    if (plot_.dots[dot].flagged) flagged.push_back(dot);
    taken << QRectF(position_of(dot) - QPointF(4, 4), QSizeF(8, 8));
  }
  if (std::ssize(flagged) > kMostNamedDots) return;
  painter.setPen(theme::colours().muted);
  for (const int dot : flagged) {
    const QString name = fontMetrics().elidedText(plot_.name(dot), Qt::ElideMiddle, width() * 2 / 5);
    const QRectF right(position_of(dot) + QPointF(9, -7),
                       QSizeF(fontMetrics().horizontalAdvance(name) + 1, 14));
    for (const QRectF& place : {right, right.translated(-right.width() - 18, 0)}) {
      const bool covers =
          std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(place); });
      if (covers || !QRectF(rect()).contains(place)) continue;
      painter.drawText(place, Qt::AlignVCenter | Qt::TextSingleLine, name);
      taken << place;
      break;
    }
  }
}

bool DotPlot::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const int dot = dot_near(help->pos());
  if (dot < 0) return QWidget::event(event);
  QToolTip::showText(help->globalPos(),
                     plain_tooltip(plot_.name(dot) + ": " + plot_.describe(plot_.dots[dot].value)), this,
                     QRect(help->pos() - QPoint(3, 3), QSize(7, 7)));
  return true;
}

void DotPlot::mousePressEvent(QMouseEvent* event) {
  dragging_ = on_limit(event->position());
  const int dot = dot_near(event->position());
  if (dot >= 0 && !dragging_) emit picked(dot);
}

void DotPlot::mouseReleaseEvent(QMouseEvent* /*event*/) {
  if (std::exchange(dragging_, false)) emit limit_moved(*plot_.limit);
}

void DotPlot::mouseMoveEvent(QMouseEvent* event) {
  if (dragging_) {
    plot_.limit = std::lerp(
        least_, most_, std::clamp((field().bottom() - event->position().y()) / field().height(), 0.0, 1.0));
    return update();
  }
  setCursor(on_limit(event->position())       ? Qt::SplitVCursor
            : dot_near(event->position()) < 0 ? Qt::ArrowCursor
                                              : Qt::PointingHandCursor);
}

void DotPlot::keyPressEvent(QKeyEvent* event) {
  const int rise = (event->key() == Qt::Key_Up) - (event->key() == Qt::Key_Down);
  if (rise != 0 && plot_.limit) return step_limit(rise);
  const int step = (event->key() == Qt::Key_Right) - (event->key() == Qt::Key_Left);
  if (step == 0 || plot_.dots.empty()) {
    QWidget::keyPressEvent(event);
    return;
  }
  emit picked(std::clamp(current_ + step, 0, static_cast<int>(plot_.dots.size()) - 1));
}

}  // namespace cairn::ui
