#pragma once

#include <QWidget>

#include "ui/session/viewer.hpp"

class QBoxLayout;
class QLabel;
class QMenu;
class QPushButton;

namespace cairn::ui {

class ImageCanvas;
class Preferences;
class StepCard;

/// The steps after stacking, as cards in the order that they run.
class FinishPage : public QWidget {
  Q_OBJECT

 public:
  FinishPage(Session& session, Viewer& viewer, Preferences& preferences, ImageCanvas& canvas);

 private:
  const Cards& cards() const { return session_.document().state().cards; }
  QMenu* make_add_menu();
  void add(Edit edit);
  QPushButton* make_tool(const QString& text, const char* name, const QString& tip);
  void crop_to(QPointF from, QPointF to);
  void straighten(QPointF from, QPointF to);
  void fill_presets(QMenu* menu);
  void ask_for_preset_name();
  void apply_preset(const QString& name);
  StepCard* make_card(int place);
  void refresh();

  Session& session_;
  Viewer& viewer_;
  Preferences& preferences_;
  ImageCanvas& canvas_;
  QBoxLayout* list_;
  QLabel* hint_;
  QPushButton* crop_;
  QPushButton* straighten_;
  std::vector<StepCard*> shown_;
  /// The card whose controls are shown; -1 for none.
  int open_ = -1;
};

}  // namespace cairn::ui
