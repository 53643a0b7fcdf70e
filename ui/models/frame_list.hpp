#pragma once

#include <QAbstractListModel>
#include <QImage>
#include <optional>

#include "core/catalog/header.hpp"
#include "core/engine/job.hpp"
#include "ui/base/text.hpp"
#include "ui/models/variety.hpp"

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
  Figures figures = {};
  /// Of its file; null until that has been read.
  SharedHeader header = {};
  /// False until it has been given to a group.
  bool sorted = false;

  Role group() const { return placed.value_or(Role::light); }
  bool is_light() const { return group() == Role::light; }
  bool is_video() const { return header && header->video && axes.frames() > 1; }
  bool used() const { return ticked && problem.isEmpty(); }
  /// "3.jpg", "cells.tif · 4" or "cells.tif · z 4, t 2".
  QString name() const;
};

/// The files among sorted rows that have this role and a header; with `only_used`, those with a used frame.
Headers headers_in(std::span<const Row> rows, Role role, bool only_used);
/// The lights' files among sorted rows, with their ticks, and why Cairn unticked any.
std::vector<Input> inputs_in(std::span<const Row> rows);

/// The list's order: by folder, then by name, as people count.
bool listed_before(const std::filesystem::path& left, const std::filesystem::path& right);

/// The shown group's lights and all calibration frames, a row for each page of each file.
class FrameList : public QAbstractListModel {
  Q_OBJECT

 public:
  enum DataRole {
    /// The size and kind, or why the frame is set aside.
    kDetailRole = Qt::UserRole,
    kSetAsideRole,
    /// The share rejected, or that it is the reference.
    kRemarkRole,
    /// The name from where it differs from the others'.
    kShortNameRole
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
  std::span<const Row> rows() const { return frames_; }
  /// -1 if it is not listed.
  int row_of(const FrameKey& id) const;
  /// Its first row, and the one after its last.
  std::pair<int, int> rows_of_file(const std::filesystem::path& path) const;
  bool has_file(const std::filesystem::path& path) const;
  /// Of the lights.
  int used_count() const;
  int count(Role group) const;
  /// Whether every file is known to be a light, a dark and so on.
  bool all_placed() const;
  bool all_sorted() const { return std::ranges::all_of(frames_, &Row::sorted); }
  bool has_two_axes() const;
  /// The lights' files with a ticked frame, less their pages that are unticked or removed.
  std::vector<Input> inputs() const;
  /// Every listed file that inputs() lacks, unticked.
  std::vector<Input> other_files() const;
  /// Those that are used.
  std::map<Role, Headers> calibration() const;
  bool has_ticked_light() const;
  Snapshot snapshot() const;
  /// A recipe's files, given their headers. Without a group, its inputs go where their headers say. Any
  /// thread may call it.
  static Snapshot snapshot_of(const Recipe& recipe, const Headers& headers,
                              std::optional<Role> group_of_inputs);

  /// Returns how many were not listed yet, or are listed afresh because they are not as they were `now`.
  int add_files(const Paths& files, std::optional<Role> group = {}, const FileStamps& now = {});
  void set_header(const SharedHeader& header);
  /// Takes these files off the list again, unless they have been sorted. Returns those that it took.
  Paths pass_over(const Paths& files);
  /// The files of the other groups, which count as listed.
  void set_elsewhere(std::set<std::string> files) { elsewhere_ = std::move(files); }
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
  /// Both, as one change.
  void set_ticks(std::vector<int> ticked, std::vector<int> unticked);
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
  /// Sorted. A job takes a calibration file whole or not at all, and its rows must not say otherwise.
  std::vector<int> with_whole_calibration_files(std::vector<int> rows) const;
  QString detail(const Row& frame) const;
  Variety variety_of(const Row& frame) const;
  bool lists(const std::filesystem::path& path) const;
  void erase_rows(int first, int end);
  void announce_all();

  std::vector<Row> frames_;
  std::set<std::string> elsewhere_;
  std::map<Role, Variety> variety_;
  /// The last snapshot's rows, until more than ticks change.
  mutable std::shared_ptr<const std::vector<Row>> shared_rows_;
};

}  // namespace cairn::ui
