#include "ui/actions.hpp"

#include <QActionGroup>
#include <QBoxLayout>
#include <QCheckBox>
#include <QMenuBar>
#include <QPushButton>

#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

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

QAction* Actions::make(const char* name, const QString& text, const QKeySequence& keys,
                       const QString& tip) const {
  auto* action = new QAction(text, window);
  action->setObjectName(name);
  action->setShortcut(keys);
  action->setToolTip(tip);
  return action;
}

Actions::Actions(QWidget* owner) : window(owner), recent(new QMenu(tr("Open &recent"), owner)) {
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
  add_menu(tr("&File"), {{clear, add_images, add_folder, watch_folder, try_sample},
                         {open_recipe, open_from_image, recent->menuAction()},
                         {save_result, save_all, save_each, save_recipe},
                         {quit}});
  add_menu(tr("&Edit"), {{undo, redo}, {copy_command}, row_actions, {cancel}});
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
