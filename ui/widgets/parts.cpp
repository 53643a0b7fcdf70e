#include "ui/widgets/parts.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QGridLayout>
#include <QLabel>
#include <QListView>
#include <QPushButton>
#include <QStandardItemModel>
#include <QStyle>
#include <QStyledItemDelegate>
#include <QWheelEvent>

#include "ui/base/text.hpp"

namespace cairn::ui {
namespace {

/// Scrolling the panel must not change the choices that pass under the pointer.
class SteadyChoice : public QComboBox {
 protected:
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

}  // namespace

void set_role(QWidget* widget, const char* role) {
  if (widget->property("role").toString() == role) return;
  widget->setProperty("role", role);
  widget->setAttribute(Qt::WA_StyledBackground);
  if (!widget->testAttribute(Qt::WA_WState_Polished)) return;
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
  widget->update();
}

QLabel* make_label(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  set_role(label, role);
  return label;
}

QLabel* make_paragraph(const QString& text, const char* role) {
  QLabel* label = make_label(text, role);
  label->setWordWrap(true);
  return label;
}

QPushButton* make_button(const QString& text, const char* name, const char* role) {
  auto* button = new QPushButton(text);
  button->setObjectName(name);
  button->setFocusPolicy(Qt::TabFocus);
  button->setAutoDefault(false);
  set_role(button, role);
  return button;
}

QPushButton* make_button(QAction* action, const char* role) {
  QPushButton* button = make_button(action->iconText(), qPrintable(action->objectName()), role);
  button->setCheckable(action->isCheckable());
  const auto follow = [button, action] {
    const QString keys = action->shortcut().toString(QKeySequence::NativeText);
    button->setToolTip(keys.isEmpty() ? action->toolTip() : action->toolTip() + " (" + keys + ")");
    button->setEnabled(action->isEnabled());
    button->setChecked(action->isChecked());
  };
  follow();
  QObject::connect(action, &QAction::changed, button, follow);
  QObject::connect(button, &QPushButton::clicked, action, [action, follow] {
    action->trigger();
    follow();
  });
  return button;
}

QPushButton* make_close_button(QDialog* dialog) {
  QPushButton* close = make_button(QDialog::tr("Close"), "close");
  close->setDefault(true);
  QObject::connect(close, &QPushButton::clicked, dialog, &QDialog::accept);
  return close;
}

QCheckBox* make_tick(const QString& text, const char* name, const QString& tip) {
  auto* tick = new QCheckBox(text);
  tick->setObjectName(name);
  tick->setToolTip(tip);
  tick->setFocusPolicy(Qt::TabFocus);
  return tick;
}

QComboBox* make_choice(const char* name, const QStringList& items) {
  auto* choice = new SteadyChoice;
  choice->setFocusPolicy(Qt::StrongFocus);
  choice->setObjectName(name);
  // The default delegate ignores the style sheet.
  choice->setItemDelegate(new QStyledItemDelegate(choice));
  choice->addItems(items);
  choice->setMaxVisibleItems(16);
  choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  return choice;
}

QComboBox* make_choice_among(const char* name, const std::vector<Choice>& choices) {
  std::multimap<int, int> by_rank;
  for (int place = 0; place < std::ssize(choices); ++place) by_rank.emplace(choices[place].rank, place);
  QComboBox* box = make_choice(name, {});
  for (const auto& [rank, place] : by_rank) {
    box->addItem(display_text(std::string(choices[place].label)), place);
    box->setItemData(box->count() - 1, display_text(std::string(choices[place].purpose)), Qt::ToolTipRole);
  }
  return box;
}

void offer_item(QComboBox* choice, int item, bool offered) {
  static_cast<QListView*>(choice->view())->setRowHidden(item, !offered);
  static_cast<QStandardItemModel*>(choice->model())->item(item)->setEnabled(offered);
}

QWidget* make_rule(Qt::Orientation orientation) {
  auto* rule = new QWidget;
  set_role(rule, "rule");
  if (orientation == Qt::Horizontal) {
    rule->setFixedHeight(1);
  } else {
    rule->setFixedWidth(1);
  }
  return rule;
}

QBoxLayout* make_column(int spacing, QWidget* parent) {
  auto* column = new QBoxLayout(QBoxLayout::TopToBottom, parent);
  column->setContentsMargins({});
  column->setSpacing(spacing);
  return column;
}

QBoxLayout* make_row(int spacing, QWidget* parent) {
  QBoxLayout* row = make_column(spacing, parent);
  row->setDirection(QBoxLayout::LeftToRight);
  return row;
}

QGridLayout* make_form() {
  auto* form = new QGridLayout;
  form->setContentsMargins({});
  form->setHorizontalSpacing(10);
  form->setVerticalSpacing(8);
  form->setColumnMinimumWidth(0, 74);
  form->setColumnStretch(1, 1);
  return form;
}

QLabel* add_row(QGridLayout* form, const QString& label, QWidget* field) {
  const int row = form->rowCount();
  QLabel* caption = make_label(label, "muted");
  field->setAccessibleName(label);
  form->addWidget(caption, row, 0);
  form->addWidget(field, row, 1);
  return caption;
}

QLabel* add_row(QGridLayout* form, const QString& label, QWidget* field, const QString& tip) {
  QLabel* caption = add_row(form, label, field);
  caption->setToolTip(plain_tooltip(tip));
  field->setToolTip(plain_tooltip(tip));
  field->setAccessibleDescription(tip);
  return caption;
}

void add_wide(QGridLayout* form, QWidget* widget) {
  form->addWidget(widget, form->rowCount(), 0, 1, 2);
}

}  // namespace cairn::ui
