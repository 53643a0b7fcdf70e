#pragma once

#include <QDialog>

namespace cairn::ui {

/// Shows the pages of docs/manual, which are built into the program.
class ManualDialog : public QDialog {
  Q_OBJECT

 public:
  /// `page` is a file's name, such as "focus.md".
  ManualDialog(const QString& page, QWidget* parent);
};

}  // namespace cairn::ui
