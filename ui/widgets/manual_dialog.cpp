#include "ui/widgets/manual_dialog.hpp"

#include <QBoxLayout>
#include <QListWidget>
#include <QScreen>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

#include "ui/base/theme.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

/// Markdown takes no style sheet, and its own spacing is cramped.
void typeset(QTextDocument& document) {
  document.setDocumentMargin(26);
  document.setIndentWidth(22);
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    QTextCursor cursor(block);
    if (cursor.currentTable() != nullptr) continue;
    QTextBlockFormat format = block.blockFormat();
    format.setTopMargin(format.headingLevel() > 1 ? 20 : 0);
    format.setBottomMargin(block.textList() != nullptr ? 5 : 10);
    if (!block.text().contains(QChar::ObjectReplacementCharacter))
      format.setLineHeight(118, QTextBlockFormat::ProportionalHeight);
    cursor.setBlockFormat(format);
  }
  for (QTextFrame* frame : document.rootFrame()->childFrames()) {
    auto* table = qobject_cast<QTextTable*>(frame);
    if (table == nullptr) continue;
    QTextTableFormat format = table->format();
    format.setBorderCollapse(true);
    format.setBorder(1);
    format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    format.setBorderBrush(theme::colours().line);
    format.setCellPadding(6);
    format.setCellSpacing(0);
    format.setBottomMargin(10);
    format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
    table->setFormat(format);
  }
}

}  // namespace

ManualDialog::ManualDialog(const QString& page, QWidget* parent) : QDialog(parent) {
  setWindowTitle(tr("Cairn's manual"));
  const QStringList files{"start.md",  "night-sky.md", "nightscape.md", "planets.md",
                          "photos.md", "exposures.md", "focus.md",      "microscopy.md"};
  auto* pages = new QListWidget;
  pages->setObjectName("pages");
  pages->setAccessibleName(tr("Pages"));
  set_role(pages, "plain");
  pages->addItems({tr("First steps"), tr("Night sky"), tr("Nightscapes"), tr("Planets"), tr("Photos"),
                   tr("Exposure brackets"), tr("Focus"), tr("Microscopy")});
  pages->setFixedWidth(150);
  for (int row = 0; row < pages->count(); ++row) pages->item(row)->setSizeHint({0, 32});
  auto* text = new QTextBrowser;
  text->setObjectName("manual_text");
  text->setAccessibleName(tr("Manual"));

  QBoxLayout* side = make_column(0);
  side->setContentsMargins(10, 12, 10, 12);
  side->addWidget(pages);
  QBoxLayout* layout = make_row(0, this);
  layout->addLayout(side);
  layout->addWidget(text, 1);

  connect(pages, &QListWidget::currentRowChanged, text, [text, files](int row) {
    if (row >= 0 && text->source().fileName() != files.at(row))
      text->setSource("qrc:/manual/" + files.at(row));
  });
  connect(text, &QTextBrowser::sourceChanged, pages, [pages, text, files](const QUrl& source) {
    typeset(*text->document());
    pages->setCurrentRow(static_cast<int>(files.indexOf(source.fileName())));
  });
  pages->setCurrentRow(static_cast<int>(std::max<qsizetype>(0, files.indexOf(page))));
  resize(QSize(890, 760).boundedTo(screen()->availableSize() - QSize(40, 70)));
}

}  // namespace cairn::ui
