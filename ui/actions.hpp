#pragma once

#include <QCoreApplication>
#include <QKeySequence>
#include <QList>

class QAction;
class QMenu;
class QMenuBar;
class QWidget;

namespace cairn::ui {

/// The window's commands, with their names and shortcuts, and the menus and tool bar that offer them.
struct Actions {
  /// The actions belong to `owner`.
  explicit Actions(QWidget* owner);

  void fill_menus(QMenuBar* bar, const QList<QAction*>& row_actions) const;
  QWidget* make_tool_bar() const;

  QWidget* const window;
  QAction* add_images =
      make("add_images", tr("&Add images…"), QKeySequence::Open, tr("Add frames to the stack"));
  QAction* add_folder = make("add_folder", tr("Add a &folder…"), tr("Ctrl+Shift+O"));
  QAction* watch_folder =
      make("watch_folder", tr("&Watch a folder…"), {}, tr("Stack new frames as they are taken"));
  QAction* try_sample = make("try_sample", tr("&Try a sample"), {}, tr("Stack a generated night scene"));
  QAction* save_result =
      make("save_result", tr("&Save result…"), QKeySequence::Save, tr("Save the stack with its edits"));
  QAction* save_each = make("save_each", tr("Save &each…"), tr("Ctrl+Shift+S"),
                            tr("Save every ticked frame with the edits, without stacking"));
  QAction* save_all =
      make("save_all", tr("Save a&ll…"), {}, tr("Save the stack of every group into a folder"));
  QAction* quit = make("quit", tr("&Quit"), tr("Ctrl+Q"));
  QAction* clear = make("clear", tr("&New"), QKeySequence::New);
  QAction* cancel = make("cancel_job", tr("&Cancel the running job"), QKeySequence::Cancel);
  QAction* show_frame = make("show_frame", tr("&Frame"), tr("F"), tr("Show the selected frame"));
  QAction* show_result = make("show_result", tr("&Result"), tr("R"), tr("Show the stack"));
  QAction* fit = make("fit", tr("F&it"), tr("Ctrl+0"), tr("Show the whole image"));
  QAction* actual_size =
      make("actual_size", tr("&1:1"), tr("Ctrl+1"), tr("One image pixel to each screen pixel"));
  QAction* zoom_in = make("zoom_in", tr("&Zoom in"));
  QAction* zoom_out = make("zoom_out", tr("Zoom &out"), QKeySequence::ZoomOut);
  QAction* stretch = make("stretch", tr("&Stretch"), tr("S"),
                          tr("Brighten faint data on screen. It is saved only if you ask for it."));
  QAction* about = make("about", tr("&About Cairn"));
  QAction* open_recipe = make("open_recipe", tr("&Open recipe…"), tr("Ctrl+R"));
  QAction* open_from_image = make("open_from_image", tr("Open recipe from &image…"), tr("Ctrl+I"));
  QAction* save_recipe = make("save_recipe", tr("Save reci&pe…"), tr("Ctrl+Shift+R"));
  QAction* copy_command = make("copy_command", tr("Copy as c&ommand"), tr("Ctrl+Shift+C"));
  QAction* undo = make("undo", tr("&Undo"), QKeySequence::Undo);
  QAction* redo = make("redo", tr("&Redo"));
  QAction* compare =
      make("compare", tr("&Compare"), tr("C"),
           tr("Wipe between a frame and the result or, on the Finish page, between before and after"));
  QAction* previous_frame = make("previous_frame", tr("&Previous frame"), tr("["));
  QAction* next_frame = make("next_frame", tr("&Next frame"), tr("]"));
  QAction* rejected = make("rejected", tr("Re&jected"), tr("X"),
                           tr("Tint the pixels where samples were rejected. Only some methods reject any."));
  QAction* quality = make("frame_quality", tr("Frame &quality"), tr("Q"),
                          tr("Compare the frames' sharpness, noise and rejected share"));
  QAction* dark = make("dark", tr("&Dark"));
  QAction* light = make("light", tr("&Light"));
  QAction* full_screen = make("full_screen", tr("F&ull screen"), tr("F11"));
  QAction* reset_layout = make("reset_layout", tr("Reset the l&ayout"));
  QAction* manual = make("manual", tr("&Manual"), tr("F1"));
  QAction* shortcuts = make("shortcuts", tr("&Keyboard shortcuts"), tr("Ctrl+/"));
  QMenu* recent;

 private:
  QAction* make(const char* name, const QString& text, const QKeySequence& keys = {},
                const QString& tip = {}) const;

  Q_DECLARE_TR_FUNCTIONS(Actions)
};

}  // namespace cairn::ui
