#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/session/viewer.hpp"
#include "ui/widgets/image_canvas.hpp"

class QBoxLayout;
class QLabel;
class QPushButton;

namespace cairn::ui {

/// The canvas with its read-out, or a notice that says why there is no picture.
class PreviewPane : public QWidget {
  Q_OBJECT

 public:
  PreviewPane(Session& session, Viewer& viewer);

  ImageCanvas& canvas() { return *canvas_; }
  /// Puts a control at the right of the read-out.
  void add_to_footer(QWidget* control);

 private:
  void follow_source();
  void show_notice(const QString& text);
  void update_badges();
  void update_readout();
  QString explain_missing_picture() const;

  Session& session_;
  Viewer& viewer_;
  ImageCanvas* canvas_;
  QWidget* notice_;
  QLabel* notice_title_;
  QLabel* notice_text_;
  QPushButton* stack_again_;
  QLabel* readout_;
  QBoxLayout* footer_;
  QString title_;
  /// While it runs, a picture of earlier settings needs no badge, which would flicker during a drag.
  QTimer grace_;
  std::optional<QPoint> pixel_;
  /// The last pixel whose values arrived, worded with them.
  QString pixel_text_;
};

}  // namespace cairn::ui
