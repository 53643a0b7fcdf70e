#pragma once

#include <QStringList>

#include "core/ops/choice.hpp"

class QAction;
class QBoxLayout;
class QCheckBox;
class QComboBox;
class QDialog;
class QGridLayout;
class QLabel;
class QPushButton;
class QWidget;

namespace cairn::ui {

// Small widgets in the theme's looks. A role is one of those in resources/theme/style.qss.

void set_role(QWidget* widget, const char* role);

/// Always plain text, so that a file name is never taken for HTML.
QLabel* make_label(const QString& text = {}, const char* role = "");
/// A plain label that wraps.
QLabel* make_paragraph(const QString& text = {}, const char* role = "small");
QPushButton* make_button(const QString& text, const char* name, const char* role = "");
/// A button that triggers the action and follows its state.
QPushButton* make_button(QAction* action, const char* role = "");
/// The dialog's default button, which closes it.
QPushButton* make_close_button(QDialog* dialog);
QCheckBox* make_tick(const QString& text, const char* name, const QString& tip);
QComboBox* make_choice(const char* name, const QStringList& items);
/// Lists them by rank. Each item holds its place in `choices` as data.
QComboBox* make_choice_among(const char* name, const std::vector<Choice>& choices);
/// Takes an item out of a choice's list, and out of the keyboard's reach, or puts it back.
void offer_item(QComboBox* choice, int item, bool offered);
/// A line one pixel thick.
QWidget* make_rule(Qt::Orientation orientation);

/// Layouts without margins.
QBoxLayout* make_column(int spacing, QWidget* parent = nullptr);
QBoxLayout* make_row(int spacing, QWidget* parent = nullptr);

/// Two columns, for add_row().
QGridLayout* make_form();
/// Appends a labelled field, and returns the label.
QLabel* add_row(QGridLayout* form, const QString& label, QWidget* field);
/// The same, with a tooltip on both.
QLabel* add_row(QGridLayout* form, const QString& label, QWidget* field, const QString& tip);
/// Appends a widget across both columns.
void add_wide(QGridLayout* form, QWidget* widget);

}  // namespace cairn::ui
