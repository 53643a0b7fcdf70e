#pragma once

#include <QCache>
#include <QStaticText>
#include <QStyledItemDelegate>

namespace cairn::ui {

/// Draws a FrameList's row: tick, thumbnail, name and detail.
class FrameDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  /// Where a click toggles the tick of the row at `row`.
  static QRect tick_area(const QRect& row);

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

 protected:
  /// The base class would toggle the tick where the style, not this delegate, draws it.
  bool editorEvent(QEvent* /*event*/, QAbstractItemModel* /*model*/, const QStyleOptionViewItem& /*option*/,
                   const QModelIndex& /*index*/) override {
    return false;
  }

 private:
  enum class Text { name, detail, remark };

  /// The text cut to fit `width`; a detail may take two lines.
  QList<QStaticText> lines_of(const QString& text, Text kind, const QFont& font, int width) const;

  /// Shaping text is most of the time that a row takes to paint.
  mutable QCache<QString, QList<QStaticText>> shaped_{400};
};

}  // namespace cairn::ui
