#pragma once

#include <QWidget>

#include "ui/session/session.hpp"

class QCheckBox;
class QComboBox;
class QLabel;
class QLayout;

namespace cairn::ui {

class RadiusControl;
class Viewer;

/// The steps of the recipe, top to bottom in the order that they run.
class SettingsPanel : public QWidget {
  Q_OBJECT

 public:
  /// The viewer knows which frame is selected, to offer it as the reference.
  explicit SettingsPanel(Session& session, Viewer* viewer = nullptr);

 signals:
  /// The footprint to outline on the image, while its radius is being adjusted.
  void footprint_changed(const std::optional<cairn::Morph>& footprint);
  void calibration_wanted(cairn::Role group);

 private:
  QLayout* make_morphology_section();
  Morph morph() const;
  std::vector<Edit> edits() const;
  void apply_edits();
  void show_edits();
  void outline_footprint();

  Session& session_;
  QCheckBox* grey_;
  QCheckBox* morphology_;
  QComboBox* operation_;
  QComboBox* shape_;
  RadiusControl* radius_;
  QLabel* operation_hint_;
};

}  // namespace cairn::ui
