#include "ui/widgets/histogram_view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "core/image/maths.hpp"
#include "ui/base/theme.hpp"

namespace cairn::ui {
namespace {

constexpr int kLevelsPerBar = 2;
constexpr int kHandleSide = 6;
constexpr int kBars = 256 / kLevelsPerBar;

int bar(const std::array<int, 256>& counts, int index) {
  return counts.at(index * kLevelsPerBar) + counts.at(index * kLevelsPerBar + 1);
}

}  // namespace

HistogramView::HistogramView() {
  setAccessibleName(tr("Histogram"));
  setToolTip(tr("The picture's brightness. Drag the handles to set black, the middle tones and white."));
  setObjectName("histogram");
  setCursor(Qt::SizeHorCursor);
}

void HistogramView::set_histogram(const Histogram& histogram) {
  histogram_ = histogram;
  update();
}

void HistogramView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme::colours().canvas);
  painter.drawRoundedRect(rect(), 6, 6);

  // Clipped black or white would flatten the rest, so the ends may run off the top.
  int tallest = 1;
  for (const auto& counts : histogram_) {
    for (int index = 1; index < kBars - 1; ++index) tallest = std::max(tallest, bar(counts, index));
  }
  const QRectF area = QRectF(rect()).adjusted(kHandleSide, 6, -kHandleSide, -kHandleSide - 3);
  const bool grey = histogram_[0] == histogram_[1] && histogram_[1] == histogram_[2];
  const std::array<QColor, 3> tints{grey ? theme::colours().muted : QColor(0xf0, 0x60, 0x58),
                                    QColor(0x50, 0xc0, 0x70), QColor(0x58, 0x90, 0xf8)};
  for (int channel = 0; channel < (grey ? 1 : 3); ++channel) {
    QPolygonF curve;
    curve << area.bottomLeft();
    for (int index = 0; index < kBars; ++index) {
      const double share = std::min(1.0, bar(histogram_.at(channel), index) / static_cast<double>(tallest));
      curve << QPointF(area.left() + area.width() * index / (kBars - 1),
                       area.bottom() - share * area.height());
    }
    curve << area.bottomRight();
    QColor tint = tints.at(channel);
    tint.setAlpha(grey ? 150 : 105);
    painter.setBrush(tint);
    if (theme::look() == theme::Look::dark) painter.setCompositionMode(QPainter::CompositionMode_Plus);
    painter.drawPolygon(curve);
  }
  painter.setCompositionMode(QPainter::CompositionMode_SourceOver);
  painter.setPen(theme::colours().muted);
  const std::array shades{QColor(Qt::black), QColor(Qt::gray), QColor(Qt::white)};
  for (std::size_t handle = 0; handle < shades.size(); ++handle) {
    const double x = x_of(handles()[handle]);
    const double foot = height() - 1;
    painter.setBrush(shades[handle]);
    painter.drawPolygon(
        QPolygonF{{x, area.bottom()}, {x + kHandleSide - 1, foot}, {x - kHandleSide + 1, foot}});
  }
}

void HistogramView::show_levels(const step::Levels& levels) {
  if (std::exchange(levels_, levels) != levels) update();
}

double HistogramView::x_of(double share) const {
  return kHandleSide + share * (width() - 2 * kHandleSide);
}

std::array<double, 3> HistogramView::handles() const {
  return {levels_.black, std::lerp(levels_.black, levels_.white, maths::pow(0.5, levels_.gamma)),
          levels_.white};
}

void HistogramView::mousePressEvent(QMouseEvent* event) {
  const std::array<double, 3> shares = handles();
  const auto distance = [&](double share) { return std::abs(x_of(share) - event->position().x()); };
  held_ = static_cast<int>(std::ranges::min_element(shares, {}, distance) - shares.begin());
}

void HistogramView::mouseMoveEvent(QMouseEvent* event) {
  constexpr double kLeastGap = 0.01;
  if (held_ < 0) return;
  const auto rounded = [](double value) { return std::round(1000 * value) / 1000; };
  const double share = (event->position().x() - x_of(0)) / (x_of(1) - x_of(0));
  step::Levels moved = levels_;
  if (held_ == 0) moved.black = rounded(std::max(0.0, std::min(share, moved.white - kLeastGap)));
  if (held_ == 2) moved.white = rounded(std::min(1.0, std::max(share, moved.black + kLeastGap)));
  if (held_ == 1)
    moved.gamma =
        rounded(-maths::log2(std::clamp((share - moved.black) / (moved.white - moved.black), 0.01, 0.95)));
  emit levels_dragged(moved);
}

void HistogramView::mouseReleaseEvent(QMouseEvent* /*event*/) {
  held_ = -1;
}

}  // namespace cairn::ui
