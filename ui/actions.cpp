#include "ui/actions.hpp"

#include <QActionGroup>
#include <QBoxLayout>
#include <QCheckBox>
#include <QMenuBar>
#include <QPushButton>

#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

QAction* make_action(QWidget* window, const char* name, const QString& text, const QKeySequence& keys = {},
                     const QString& tip = {}) {
  auto* action = new QAction(text, window);
  action->setObjectName(name);
  action->setShortcut(keys);
  action->setToolTip(tip);
  return action;
}

QCheckBox* tick_for(QAction* action) {
  QCheckBox* tick =
      make_tick(action->iconText(), qPrintable(action->objectName()),
                action->toolTip() + " (" + action->shortcut().toString(QKeySequence::NativeText) + ")");
  QObject::connect(tick, &QCheckBox::clicked, action, &QAction::trigger);
  QObject::connect(action, &QAction::changed, tick, [tick, action] {
    tick->setEnabled(action->isEnabled());
    tick->setChecked(action->isChecked());
  });
  return tick;
}

}  // namespace

Actions::Actions(QWidget* window)
    : add_images(make_action(window, "add_images", tr("&Add images…"), QKeySequence::Open,
                             tr("Add frames to the stack"))),
      add_folder(make_action(window, "add_folder", tr("Add a &folder…"), tr("Ctrl+Shift+O"))),
      try_sample(
          make_action(window, "try_sample", tr("&Try a sample"), {}, tr("Stack a generated night scene"))),
      save_result(make_action(window, "save_result", tr("&Save result…"), QKeySequence::Save,
                              tr("Save the stack with its edits"))),
      save_each(make_action(window, "save_each", tr("Save &each…"), tr("Ctrl+Shift+S"),
                            tr("Save every ticked frame with the edits, without stacking"))),
      quit(make_action(window, "quit", tr("&Quit"), tr("Ctrl+Q"))),
      clear(make_action(window, "clear", tr("Remove &all"), QKeySequence::New)),
      cancel(make_action(window, "cancel_job", tr("&Cancel the running job"), QKeySequence::Cancel)),
      show_frame(make_action(window, "show_frame", tr("&Frame"), tr("F"), tr("Show the selected frame"))),
      show_result(make_action(window, "show_result", tr("&Result"), tr("R"), tr("Show the stack"))),
      fit(make_action(window, "fit", tr("F&it"), tr("Ctrl+0"), tr("Show the whole image"))),
      actual_size(make_action(window, "actual_size", tr("&1:1"), tr("Ctrl+1"),
                              tr("One image pixel to each screen pixel"))),
      zoom_in(make_action(window, "zoom_in", tr("&Zoom in"))),
      zoom_out(make_action(window, "zoom_out", tr("Zoom &out"), QKeySequence::ZoomOut)),
      stretch(make_action(window, "stretch", tr("&Stretch"), tr("S"),
                          tr("Brighten faint data on screen. It is saved only if you ask for it."))),
      about(make_action(window, "about", tr("&About Cairn"))),
      open_recipe(make_action(window, "open_recipe", tr("&Open recipe…"), tr("Ctrl+R"))),
      open_from_image(make_action(window, "open_from_image", tr("Open recipe from &image…"), tr("Ctrl+I"))),
      save_recipe(make_action(window, "save_recipe", tr("Save reci&pe…"), tr("Ctrl+Shift+R"))),
      copy_command(make_action(window, "copy_command", tr("Copy as c&ommand"), tr("Ctrl+Shift+C"))),
      undo(make_action(window, "undo", tr("&Undo"), QKeySequence::Undo)),
      redo(make_action(window, "redo", tr("&Redo"))),
      compare(
          make_action(window, "compare", tr("&Compare"), tr("C"), tr("Wipe between a frame and the result"))),
      previous_frame(make_action(window, "previous_frame", tr("&Previous frame"), tr("["))),
      next_frame(make_action(window, "next_frame", tr("&Next frame"), tr("]"))),
      rejected(make_action(window, "rejected", tr("Re&jected"), tr("X"),
                           tr("Tint the pixels where samples were rejected. Only some methods reject any."))),
      quality(make_action(window, "frame_quality", tr("Frame &quality"), tr("Q"),
                          tr("Compare the frames' sharpness, noise and rejected share"))),
      dark(make_action(window, "dark", tr("&Dark"))),
      light(make_action(window, "light", tr("&Light"))),
      full_screen(make_action(window, "full_screen", tr("F&ull screen"), tr("F11"))),
      reset_layout(make_action(window, "reset_layout", tr("Reset the l&ayout"))),
      manual(make_action(window, "manual", tr("&Manual"), tr("F1"))),
      shortcuts(make_action(window, "shortcuts", tr("&Keyboard shortcuts"), tr("Ctrl+/"))),
      recent(new QMenu(tr("Open &recent"), window)) {
  zoom_in->setShortcuts({QKeySequence(tr("Ctrl++")), QKeySequence(tr("Ctrl+="))});
  redo->setShortcuts({QKeySequence(tr("Ctrl+Shift+Z")), QKeySequence(tr("Ctrl+Y"))});
  // Their menu items go on to name the change.
  undo->setIconText(tr("Undo"));
  redo->setIconText(tr("Redo"));
  recent->setObjectName("recent");
  recent->setToolTipsVisible(true);
  for (QAction* action : {stretch, rejected, quality}) action->setCheckable(true);
  for (const QList<QAction*>& exclusive : {QList{show_frame, show_result, compare}, QList{dark, light}}) {
    auto* group = new QActionGroup(window);
    for (QAction* action : exclusive) group->addAction(action)->setCheckable(true);
  }
}

void Actions::fill_menus(QMenuBar* bar, const QList<QAction*>& row_actions) const {
  const auto add_menu = [bar](const QString& title, const QList<QList<QAction*>>& groups) {
    QMenu* menu = bar->addMenu(title);
    for (const QList<QAction*>& group : groups) {
      if (!menu->isEmpty()) menu->addSeparator();
      menu->addActions(group);
    }
  };
  add_menu(tr("&File"), {{add_images, add_folder, try_sample},
                         {open_recipe, open_from_image, recent->menuAction()},
                         {save_result, save_each, save_recipe},
                         {quit}});
  add_menu(tr("&Edit"), {{undo, redo}, {copy_command}, row_actions + QList{clear}, {cancel}});
  add_menu(tr("&View"), {{show_frame, show_result, compare},
                         {previous_frame, next_frame},
                         {fit, actual_size, zoom_in, zoom_out},
                         {stretch, rejected, quality},
                         {dark, light},
                         {full_screen, reset_layout}});
  add_menu(tr("&Help"), {{manual, shortcuts}, {about}});
}

QWidget* Actions::make_tool_bar() const {
  auto* bar = new QWidget;
  auto* layout = new QHBoxLayout(bar);
  layout->setContentsMargins(12, 8, 12, 8);
  layout->setSpacing(7);
  layout->addWidget(make_button(add_images));
  layout->addWidget(make_button(undo));
  layout->addWidget(make_button(redo));
  layout->addSpacing(10);
  layout->addStretch();

  auto* modes = new QWidget;
  set_role(modes, "segments");
  auto* segments = new QHBoxLayout(modes);
  segments->setContentsMargins({});
  segments->setSpacing(0);
  segments->addWidget(make_button(show_frame, "segment"));
  segments->addWidget(make_button(show_result, "segment"));
  segments->addWidget(make_button(compare, "segment"));
  layout->addWidget(modes);
  layout->addSpacing(16);
  layout->addWidget(make_button(fit));
  layout->addWidget(make_button(actual_size));
  layout->addSpacing(14);
  layout->addWidget(tick_for(stretch));
  layout->addSpacing(8);
  layout->addWidget(tick_for(rejected));
  layout->addSpacing(10);

  layout->addStretch();
  layout->addWidget(make_button(save_each));
  layout->addWidget(make_button(save_result, "primary"));
  return bar;
}

}  // namespace cairn::ui
