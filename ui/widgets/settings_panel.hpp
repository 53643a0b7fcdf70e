#pragma once

#include <QWidget>
#include <array>

#include "ui/session/viewer.hpp"

class QPushButton;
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

  void show_page(Page page);
  void follow_frames();

  Session& session_;
  Viewer& viewer_;
  /// Not in a QButtonGroup, which would make the Tab key pass over one of them.
  std::array<QPushButton*, 2> tabs_{};
  QStackedWidget* pages_;
  /// Whether there was a single image when the frames last changed.
  bool single_ = false;
};

}  // namespace cairn::ui
