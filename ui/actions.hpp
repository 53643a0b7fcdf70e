#pragma once

#include <QCoreApplication>
#include <QList>

class QAction;
class QMenu;
class QMenuBar;
class QWidget;

namespace cairn::ui {

/// The window's commands, with their names and shortcuts, and the menus and tool bar that offer them.
struct Actions {
  /// The actions belong to `window`.
  explicit Actions(QWidget* window);

  void fill_menus(QMenuBar* bar, const QList<QAction*>& row_actions) const;
  QWidget* make_tool_bar() const;

  QAction* add_images;
  QAction* add_folder;
  QAction* try_sample;
  QAction* save_result;
  QAction* save_each;
  QAction* quit;
  QAction* clear;
  QAction* cancel;
  QAction* show_frame;
  QAction* show_result;
  QAction* fit;
  QAction* actual_size;
  QAction* zoom_in;
  QAction* zoom_out;
  QAction* stretch;
  QAction* about;
  QAction* open_recipe;
  QAction* open_from_image;
  QAction* save_recipe;
  QAction* copy_command;
  QAction* undo;
  QAction* redo;
  QAction* compare;
  QAction* previous_frame;
  QAction* next_frame;
  QAction* rejected;
  QAction* quality;
  QAction* dark;
  QAction* light;
  QAction* full_screen;
  QAction* reset_layout;
  QAction* manual;
  QAction* shortcuts;
  QMenu* recent;

  Q_DECLARE_TR_FUNCTIONS(Actions)
};

}  // namespace cairn::ui
