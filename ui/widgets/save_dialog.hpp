#pragma once

#include <QDialog>

#include "ui/models/frame_list.hpp"

class QCheckBox;
class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace cairn::ui {

/// Asks where and how to save the result, or each frame or each group into a folder.
class SaveDialog : public QDialog {
  Q_OBJECT

 public:
  enum class Kind { result, each, all };

  /// `proposal` is the file or folder to offer, and `about` says what is saved.
  SaveDialog(Kind kind, const FrameList& frames, const std::filesystem::path& proposal,
             bool preview_stretched, QWidget* parent, const QString& about = {});

  Output output() const;
  /// Starts from this depth, stretch, quality and choice about the recipe.
  void preset(const Output& output);
  /// Offers the further results that these settings make.
  void offer_extras(const Recipe& settings);

 private:
  QGridLayout* make_fields();
  void add_extras(QGridLayout* form);
  /// The name beside the target that an extra takes; empty unless it is ticked.
  std::filesystem::path beside(const QCheckBox* extra, const char* ending) const;
  Paths targets() const;
  void choose_folder();
  void apply_format();
  void refresh();
  std::filesystem::path target() const;
  QString obstacle() const;
  QString explain_depth() const;

  Kind kind_;
  const FrameList& frames_;
  bool preview_stretched_;
  bool stretch_settled_ = false;
  /// Kept apart from its label, which cannot hold every byte of a path.
  std::filesystem::path folder_;
  QLabel* folder_label_;
  QLineEdit* name_;
  QComboBox* format_;
  QComboBox* depth_;
  QLabel* depth_hint_;
  QSpinBox* quality_;
  QLabel* quality_label_ = nullptr;
  QCheckBox* stretch_;
  QCheckBox* embed_ = nullptr;
  QLabel* extras_label_ = nullptr;
  QCheckBox* rejection_map_ = nullptr;
  QCheckBox* depth_map_ = nullptr;
  QCheckBox* aligned_ = nullptr;
  QCheckBox* replace_;
  QLabel* obstacle_;
  QPushButton* save_;
};

}  // namespace cairn::ui
