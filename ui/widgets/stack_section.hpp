#pragma once

#include <QWidget>
#include <functional>

#include "core/recipe/options.hpp"
#include "ui/session/viewer.hpp"

class QComboBox;
class QGridLayout;

namespace cairn::ui {

/// How the frames are combined: the three main settings, and the others behind "More".
class StackSection : public QWidget {
  Q_OBJECT

 public:
  /// Without a viewer, no frame counts as selected.
  StackSection(Session& session, Viewer* viewer);

 signals:
  void calibration_wanted(cairn::Role group);

 private:
  void add_method(QGridLayout* form);
  void add_thresholds(QGridLayout* form, QGridLayout* more);
  void add_alignment(QGridLayout* form);
  void add_drizzle(QGridLayout* form);
  void add_series(QGridLayout* form);
  void add_axis(QGridLayout* form);
  void add_calibration(QGridLayout* form);
  void add_reference(QGridLayout* form);

  /// A control made from the declaration of the option with this key. It shows only while it `serves`.
  QWidget* add_option(QGridLayout* form, std::string_view key, const std::function<bool()>& serves = {});
  void show_while(const QList<QWidget*>& widgets, std::function<bool()> wanted);
  bool stacks() const;
  /// Of the first light's file, along the axis that is combined or aligned.
  int steps_along_axis() const;
  void refresh();

  Session& session_;
  Viewer* viewer_;
  /// Bound to the document's settings, and those that have a control.
  std::vector<Option> options_;
  std::set<std::string_view> shown_;
  /// Each brings some controls in line with the session.
  std::vector<std::function<void()>> followers_;
  bool refreshing_ = false;
  bool thresholds_apart_ = false;
};

}  // namespace cairn::ui
