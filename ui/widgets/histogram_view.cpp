#include "ui/widgets/histogram_view.hpp"

#include <QPainter>
#include <algorithm>

#include "ui/base/theme.hpp"

namespace cairn::ui {
namespace {

constexpr int kLevelsPerBar = 2;
constexpr int kBars = 256 / kLevelsPerBar;

int bar(const std::array<int, 256>& counts, int index) {
  return counts.at(index * kLevelsPerBar) + counts.at(index * kLevelsPerBar + 1);
}

}  // namespace

HistogramView::HistogramView() {
  setAccessibleName(tr("Histogram"));
  setToolTip(tr("The brightness of what is on screen, from black to white"));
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
  const QRectF area = QRectF(rect()).adjusted(5, 6, -5, -1);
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
}

}  // namespace cairn::ui
