#pragma once

#include <QWidget>

#include "ui/session/viewer.hpp"

class QCheckBox;
class QComboBox;
class QLabel;
class QPushButton;

namespace cairn::ui {

class ImageCanvas;
class ValueSlider;

/// What the user tells Cairn on the picture itself: strokes that retouch it or correct its mask, and where a
/// comet is.
class BrushSection : public QWidget {
  Q_OBJECT

 public:
  BrushSection(Session& session, Viewer& viewer, ImageCanvas& canvas);

 signals:
  /// A tool has been taken, and its controls are shown.
  void unfolded();

 private:
  enum class Task { none, retouch, paint_sky, paint_ground, find_comet };

  QPushButton* add_task(Task task, const QString& text, const char* name, const QString& tip);
  bool serves(Task task) const;
  void begin(Task task);
  void take_stroke(const QList<QPointF>& path);
  void retouch_from(const FrameKey& frame, Stroke stroke);
  void take_comet(QPointF place);
  /// The first frame in use, or the last.
  void show_end_frame(bool last);
  void refresh();

  Session& session_;
  Viewer& viewer_;
  ImageCanvas& canvas_;
  std::map<Task, QPushButton*> buttons_;
  QCheckBox* show_mask_;
  QWidget* brush_;
  ValueSlider* radius_;
  QLabel* source_label_;
  QComboBox* source_;
  QLabel* hint_;
  Task task_ = Task::none;
  int brush_radius_ = 40;
  std::optional<Point> first_place_;
};

}  // namespace cairn::ui
