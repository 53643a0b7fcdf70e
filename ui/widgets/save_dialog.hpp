#pragma once

#include <QDialog>

#include "core/engine/finishing.hpp"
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
  /// `linear` is all groups too, as FITS with their true numbers.
  enum class Kind { result, each, all, linear };

  /// Each sets the rest of the dialog.
  enum Purpose { kShare, kPrint, kEdit, kMeasure };

  /// What is to be saved, as far as the dialog needs to know.
  struct Picture {
    /// After all steps.
    int channels = 3;
    std::int64_t pages = 1;
    /// The one on screen, from 0.
    std::int64_t page = 0;
    Subject subject = Subject::photograph;
    bool from_fits = false;
    /// Some of its steps are only for the look.
    bool finished = false;
  };

  /// `proposal` is the file or folder to offer, and `about` says what is saved.
  SaveDialog(Kind kind, const FrameList& frames, const std::filesystem::path& proposal,
             bool preview_stretched, QWidget* parent, const QString& about = {});

  Output output() const;
  /// Whether a file that holds measurements is to get the finish all the same.
  bool with_finish() const;
  /// Whether the user has said if the recipe goes in.
  bool embedding_was_chosen() const { return embed_settled_; }
  /// Offers the purposes, and takes the likeliest unless `keeps_preset`.
  void describe_picture(const Picture& picture, bool keeps_preset);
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
  void apply_purpose();
  void apply_format();
  void refresh();
  std::filesystem::path target() const;
  /// None where each file has its own.
  std::optional<FileFormat> format() const;
  QString obstacle() const;
  QString explain_depth() const;

  Kind kind_;
  const FrameList& frames_;
  bool preview_stretched_;
  Picture picture_;
  bool stretch_settled_ = false;
  bool embed_settled_ = false;
  /// For a format that is not just for looking at.
  bool usually_embeds_ = true;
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
  QLabel* stretch_note_ = nullptr;
  QComboBox* purpose_ = nullptr;
  QLabel* purpose_label_ = nullptr;
  QCheckBox* finish_ = nullptr;
  QLabel* content_note_ = nullptr;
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
