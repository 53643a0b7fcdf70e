#pragma once

#include <QWidget>

#include "ui/session/viewer.hpp"

class QButtonGroup;
class QStackedWidget;

namespace cairn::ui {

class ImageCanvas;
class Preferences;

/// The two pages, Stack and Finish, over the controls that both share.
class SettingsPanel : public QWidget {
  Q_OBJECT

 public:
  SettingsPanel(Session& session, Viewer& viewer, Preferences& preferences, ImageCanvas& canvas);

 signals:
  void calibration_wanted(cairn::Role group);

 private:
  enum Page { kStack, kFinish };

  void show_page(int page);
  void follow_frames();

  Session& session_;
  Viewer& viewer_;
  QButtonGroup* tabs_;
  QStackedWidget* pages_;
  /// Whether there was a single image when the frames last changed.
  bool single_ = false;
};

}  // namespace cairn::ui
