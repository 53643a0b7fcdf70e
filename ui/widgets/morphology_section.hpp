#pragma once

#include <QWidget>

#include "ui/session/viewer.hpp"

class QCheckBox;
class QComboBox;
class QLabel;

namespace cairn::ui {

class RadiusControl;

/// Greyscale and morphology, always at hand. It works on the last card of each kind.
class MorphologySection : public QWidget {
  Q_OBJECT

 public:
  MorphologySection(Session& session, Viewer& viewer);

 signals:
  /// The footprint to outline on the image, while its radius is being adjusted.
  void footprint_changed(const std::optional<cairn::Morph>& footprint);

 private:
  Morph morph() const;
  void apply(int place, const Edit& edit, bool wanted, Document::Pace pace);
  void show_edits();
  void outline_footprint();

  Session& session_;
  Viewer& viewer_;
  QCheckBox* grey_;
  QCheckBox* morphology_;
  QComboBox* operation_;
  QComboBox* shape_;
  RadiusControl* radius_;
  QLabel* hint_;
};

}  // namespace cairn::ui
