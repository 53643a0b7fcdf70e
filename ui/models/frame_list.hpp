#pragma once

#include <QAbstractListModel>
#include <QImage>
#include <optional>

#include "core/catalog/role.hpp"
#include "core/engine/job.hpp"
#include "ui/base/text.hpp"

namespace cairn::ui {

/// What the last stack found out about a frame.
struct Figures {
  std::optional<FrameQuality> quality = {};
  std::optional<double> rejected = {};
  std::optional<double> weight = {};
  /// How far alignment moved its centre, in pixels.
  std::optional<double> shift = {};
  bool reference = false;
};

struct Row {
  FrameKey id;
  /// Of the frame's file.
  Axes axes = {};
  /// Empty until the header has been read.
  std::optional<Shape> shape = {};
  /// The user's wish. A frame that is set aside stays ticked, because other ticks may bring it back in.
  bool ticked = true;
  /// Why it is set aside, if it is.
  QString problem = {};
  /// Empty until tried; a null image if the frame could not be read.
  std::optional<QImage> thumbnail = {};
  /// Empty until the header or the user has placed it.
  std::optional<Role> placed = {};
  /// Cairn unticked it, for the reason in `problem`.
  bool unticked_by_cairn = false;
  /// The user ticked it again after that, which settles the matter.
  bool vouched_for = false;
  /// Its file is a result that says how it was made.
  bool has_recipe = false;
  Figures figures = {};
  /// Of its file, when the header was read.
  std::optional<FileStamp> stamp = {};

  Role group() const { return placed.value_or(Role::light); }
  bool is_light() const { return group() == Role::light; }
  bool used() const { return ticked && problem.isEmpty(); }
  /// "3.jpg", "cells.tif · 4" or "cells.tif · z 4, t 2".
  QString name() const;
};

/// What was learnt from opening a file.
struct FileHeader {
  std::filesystem::path path;
  Axes axes = {};
  /// One for each page that could be read.
  std::vector<Shape> shapes = {};
  QString problem = {};
  Role group = Role::light;
  bool has_recipe = false;
  FileStamp stamp = {};
};

/// The list's order: by folder, then by name, as people count.
bool listed_before(const std::filesystem::path& left, const std::filesystem::path& right);

/// The frames of the batch, a row for each page of each file.
class FrameList : public QAbstractListModel {
  Q_OBJECT

 public:
  enum DataRole {
    /// The size and kind, or why the frame is set aside.
    kDetailRole = Qt::UserRole,
    kSetAsideRole,
    /// The share rejected, or that it is the reference.
    kRemarkRole
  };

  /// The list at one moment. Moments that differ only in ticks share their rows.
  struct Snapshot {
    std::shared_ptr<const std::vector<Row>> rows;
    std::vector<bool> ticked;
  };

  int rowCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

  const Row& at(int row) const { return frames_.at(row); }
  /// -1 if it is not listed.
  int row_of(const FrameKey& id) const;
  bool has_file(const std::filesystem::path& path) const;
  /// Of the lights.
  int used_count() const;
  int count(Role group) const;
  /// Whether every file is known to be a light, a dark and so on.
  bool all_placed() const;
  bool has_two_axes() const;
  /// The lights' files with a ticked frame, less their pages that are unticked or removed.
  std::vector<Input> inputs() const;
  /// The same with the unticked files, and why Cairn unticked any.
  std::vector<Input> all_inputs() const;
  /// Every listed file that inputs() lacks, unticked.
  std::vector<Input> other_files() const;
  Calibration calibration() const;
  bool has_ticked_light() const;
  Snapshot snapshot() const;
  /// A recipe's files, given their headers. Without a group, its inputs go where their headers say. Any
  /// thread may call it.
  static Snapshot snapshot_of(const Recipe& recipe, const std::vector<FileHeader>& headers,
                              std::optional<Role> group_of_inputs);

  /// Returns how many were not listed yet, or are listed afresh because they are not as they were `now`.
  int add_files(const Paths& files, std::optional<Role> group = {}, const FileStamps& now = {});
  void set_header(const FileHeader& header);
  void set_thumbnail(const FrameKey& id, const QImage& thumbnail);
  /// Sets aside the frames that a job refused, and takes back those that it used.
  void mark(const std::vector<FrameReport>& reports);
  void mark_reference(const std::optional<FrameKey>& reference);
  /// Unticks the frames that these inputs set aside, unless the user has unticked or vouched for them.
  void set_aside(const std::vector<Input>& inputs);
  /// Ticks those frames again, for a fresh look at them.
  void take_back_set_aside();
  void restore(const Snapshot& snapshot);
  /// Moves the rows' whole files.
  void move_to(const std::vector<int>& rows, Role group);
  /// Ticking a frame that is set aside gives it another try.
  void set_ticked(std::vector<int> rows, bool ticked);
  void remove(std::vector<int> rows);

 signals:
  /// The user changed which frames take part.
  void selection_edited();
  /// Comes before each change that the user makes. `name` suits "Undo …".
  void about_to_edit(const QString& name);
  /// Follows modelReset(), once every filter and view has let go of the old rows.
  void replaced();

 private:
  int first_row_from(const FrameKey& id) const;
  std::pair<int, int> rows_of_file(const std::filesystem::path& path) const;
  /// Sorted. A job takes a calibration file whole or not at all, and its rows must not say otherwise.
  std::vector<int> with_whole_calibration_files(std::vector<int> rows) const;
  QString detail(const Row& frame) const;
  void erase_rows(int first, int end);
  void announce_all();

  std::vector<Row> frames_;
  /// The last snapshot's rows, until more than ticks change.
  mutable std::shared_ptr<const std::vector<Row>> shared_rows_;
};

}  // namespace cairn::ui
