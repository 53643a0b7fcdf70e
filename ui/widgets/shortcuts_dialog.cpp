#include "ui/widgets/shortcuts_dialog.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QMenuBar>
#include <QPushButton>

#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

using Lines = QList<std::pair<QString, QString>>;

void add_section(QGridLayout* column, const QString& title, const Lines& lines) {
  if (column->count() > 0) column->setRowMinimumHeight(column->rowCount(), 8);
  add_wide(column, make_label(title, "heading"));
  for (const auto& [what, keys] : lines) {
    const int row = column->rowCount();
    column->addWidget(make_label(what), row, 0);
    column->addWidget(make_label(keys, "muted"), row, 1, Qt::AlignRight);
  }
}

}  // namespace

ShortcutsDialog::ShortcutsDialog(const QMenuBar& menus, QWidget* parent) : QDialog(parent) {
  setWindowTitle(tr("Keyboard shortcuts"));
  const std::array columns{make_form(), make_form(), make_form()};
  int index = 0;
  for (const QAction* menu : menus.actions()) {
    Lines lines;
    for (const QAction* action : menu->menu()->actions()) {
      if (action->shortcut().isEmpty()) continue;
      lines.emplace_back(action->iconText().remove("…"),
                         action->shortcut().toString(QKeySequence::NativeText));
    }
    add_section(columns.at(std::min(index++ / 2, 1)), menu->iconText(), lines);
  }
  add_section(columns[2], tr("On the picture"),
              {{tr("Previous or next frame"), tr("Arrow keys")},
               {tr("Pan"), tr("Drag, Shift+arrows")},
               {tr("Zoom"), tr("Wheel")},
               {tr("Fit or 1:1"), tr("Double click")},
               {tr("Plot a pixel"), tr("Click, Enter")},
               {tr("Plot its neighbour"), tr("Ctrl+arrows")},
               {tr("Move the wipe"), tr("Comma, full stop")}});
  add_section(columns[2], tr("In the list"),
              {{tr("Show a frame"), tr("Up, Down")},
               {tr("Tick or untick"), tr("Space")},
               {tr("Select all"), tr("Ctrl+A")}});
  add_section(columns[2], tr("Anywhere"), {{tr("Next or previous control"), tr("Tab, Shift+Tab")}});

  QBoxLayout* row = make_row(44);
  for (QGridLayout* column : columns) {
    column->setVerticalSpacing(6);
    column->setHorizontalSpacing(20);
    column->setRowStretch(column->rowCount(), 1);
    row->addLayout(column);
  }
  QBoxLayout* layout = make_column(10, this);
  layout->setContentsMargins(26, 16, 26, 18);
  layout->setSizeConstraint(QLayout::SetFixedSize);
  layout->addLayout(row);
  layout->addWidget(make_close_button(this), 0, Qt::AlignRight);
}

}  // namespace cairn::ui
