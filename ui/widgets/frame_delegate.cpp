#include "ui/widgets/frame_delegate.hpp"

#include <QPainter>
#include <QtMath>

#include "ui/base/theme.hpp"
#include "ui/models/frame_list.hpp"

namespace cairn::ui {
namespace {

constexpr int kRowHeight = 60;
constexpr QSize kThumbnailSize(64, 48);

void paint_tick(QPainter& painter, const QRect& area, bool ticked) {
  const QRectF box(area.left() + 14.5, area.center().y() - 6.5, 14, 14);
  painter.setPen(ticked ? theme::colours().accent : theme::colours().muted);
  painter.setBrush(ticked ? QBrush(theme::colours().accent) : QBrush());
  painter.drawRoundedRect(box, 3.5, 3.5);
  if (!ticked) return;
  painter.setPen(QPen(theme::colours().ink, 2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.drawPolyline(QPolygonF({{3.2, 7.4}, {5.9, 10.1}, {10.9, 4.1}}).translated(box.topLeft()));
}

void paint_thumbnail(QPainter& painter, const QRect& box, const QImage& thumbnail, bool set_aside) {
  if (thumbnail.isNull() || set_aside) painter.fillRect(box, theme::colours().control);
  if (!thumbnail.isNull()) {
    QRectF target({}, QSizeF(thumbnail.size()).scaled(box.size(), Qt::KeepAspectRatio).expandedTo({1, 1}));
    target.moveCenter(QRectF(box).center());
    if (set_aside) painter.setOpacity(0.25);
    painter.drawImage(target, thumbnail);
  }
  if (!set_aside) return;
  QFont bold = painter.font();
  bold.setPixelSize(18);
  bold.setBold(true);
  painter.setOpacity(1);
  painter.setFont(bold);
  painter.setPen(theme::colours().warning);
  painter.drawText(box, Qt::AlignCenter, "!");
}

QStringList fit_two_lines(const QString& text, const QFontMetrics& metrics, int width) {
  if (metrics.horizontalAdvance(text) <= width) return {text};
  const QString fitting = metrics.elidedText(text, Qt::ElideRight, width);
  // A size stays whole if the line can break after it.
  const qsizetype space = fitting.contains(" · ") ? fitting.indexOf(" · ") : fitting.lastIndexOf(' ');
  if (space < 0) return {fitting};
  const QString rest = text.mid(space + (fitting.contains(" · ") ? 3 : 1));
  return {text.left(space), metrics.elidedText(rest, Qt::ElideRight, width)};
}

}  // namespace

QRect FrameDelegate::tick_area(const QRect& row) {
  return {row.left(), row.top(), 36, row.height()};
}

QSize FrameDelegate::sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const {
  return {200, kRowHeight};
}

QList<QStaticText> FrameDelegate::lines_of(const QString& text, Text kind, const QFont& font,
                                           int width) const {
  const QString key = QString("%1 %2 ").arg(static_cast<int>(kind)).arg(width) + text;
  if (const auto* known = shaped_.object(key)) return *known;
  const QFontMetrics metrics(font);
  const QString one_line = QString(text).replace('\n', ' ');
  QList<QStaticText> lines;
  for (const QString& line : kind == Text::detail
                                 ? fit_two_lines(one_line, metrics, width)
                                 : QStringList{metrics.elidedText(one_line, Qt::ElideMiddle, width)}) {
    QStaticText& shaped = lines.emplace_back(line);
    shaped.setTextFormat(Qt::PlainText);
    shaped.prepare({}, font);
  }
  shaped_.insert(key, new QList(lines));
  return lines;
}

void FrameDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                          const QModelIndex& index) const {
  const bool ticked = index.data(Qt::CheckStateRole).toInt() == Qt::Checked;
  const bool set_aside = index.data(FrameList::kSetAsideRole).toBool();
  const bool selected = option.state.testFlag(QStyle::State_Selected);
  const bool focused = option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
  painter->save();
  painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  painter->setPen(focused ? QPen(theme::colours().accent) : QPen(Qt::NoPen));
  painter->setBrush(selected ? QBrush(theme::colours().selection) : QBrush());
  painter->drawRoundedRect(QRectF(option.rect).adjusted(6.5, 1.5, -4.5, -1.5), 6, 6);
  paint_tick(*painter, tick_area(option.rect), ticked);

  const QRect picture(option.rect.topLeft() + QPoint(36, 6), kThumbnailSize);
  painter->setOpacity(ticked || set_aside ? 1 : 0.4);
  paint_thumbnail(*painter, picture, index.data(Qt::DecorationRole).value<QImage>(), set_aside);
  painter->setOpacity(1);

  QFont small = option.font;
  small.setPixelSize(12);
  const int width = option.rect.right() - picture.right() - 17;
  const auto details = lines_of(index.data(FrameList::kDetailRole).toString(), Text::detail, small, width);
  const QStaticText remark =
      lines_of(index.data(FrameList::kRemarkRole).toString(), Text::remark, small, width).front();
  const int remark_width = remark.text().isEmpty() ? 0 : qCeil(remark.size().width());
  const int name_width = width - (remark_width == 0 ? 0 : remark_width + 10);
  QPoint line(picture.right() + 11, option.rect.top() + (details.size() == 1 ? 13 : 6));
  painter->setFont(option.font);
  painter->setPen(ticked ? theme::colours().text : theme::colours().muted);
  const QString name = index.data().toString();
  QStaticText shown = lines_of(name, Text::name, option.font, name_width).front();
  if (shown.text() != name)
    shown = lines_of(index.data(FrameList::kShortNameRole).toString(), Text::name, option.font, name_width)
                .front();
  painter->drawStaticText(line, shown);
  painter->setFont(small);
  painter->setPen(theme::colours().muted);
  painter->drawStaticText(line + QPoint(width - remark_width - 4, 1), remark);
  painter->setPen(set_aside ? theme::colours().warning : theme::colours().muted);
  line.ry() += 3;
  for (const QStaticText& detail : details) {
    line.ry() += 15;
    painter->drawStaticText(line, detail);
  }
  painter->restore();
}

}  // namespace cairn::ui
