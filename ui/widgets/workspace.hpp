#pragma once

#include <QSplitter>

namespace cairn::ui {

class FramePanel;
class GroupPanel;
class Preferences;
class PreviewPane;
class QualityPanel;
class Session;
class SettingsPanel;
class Viewer;

/// The frames, the picture and the settings, side by side, in widths that the user can drag.
class Workspace : public QSplitter {
  Q_OBJECT

 public:
  Workspace(Session& session, Viewer& viewer, Preferences& preferences);

  GroupPanel& groups() { return *groups_; }
  FramePanel& frames() { return *frames_; }
  PreviewPane& preview() { return *preview_; }
  QualityPanel& quality() { return *quality_; }
  SettingsPanel& settings() { return *settings_; }

  void reset_layout();
  void restore_layout(const Preferences& preferences);
  void remember_layout(Preferences& preferences) const;

 private:
  GroupPanel* groups_;
  FramePanel* frames_;
  QSplitter* middle_;
  PreviewPane* preview_;
  QualityPanel* quality_;
  SettingsPanel* settings_;
};

}  // namespace cairn::ui
