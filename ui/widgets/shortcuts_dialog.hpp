#pragma once

#include <QDialog>

class QMenuBar;

namespace cairn::ui {

/// Lists the menus' shortcuts as they are, and the keys and gestures of the picture and the list.
class ShortcutsDialog : public QDialog {
  Q_OBJECT

 public:
  ShortcutsDialog(const QMenuBar& menus, QWidget* parent);
};

}  // namespace cairn::ui
