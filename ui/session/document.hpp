#pragma once

#include "core/engine/finishing.hpp"
#include "core/groups/grouping.hpp"
#include "core/recipe/recipe_file.hpp"
#include "core/recipe/stages.hpp"
#include "core/scene/scene.hpp"
#include "ui/models/cards.hpp"
#include "ui/models/frame_list.hpp"
#include "ui/models/message_log.hpp"

namespace cairn::ui {

/// The groups and their settings: all that undo brings back. It starts no work. One group is shown: the frame
/// list holds its lights, and the state and the recipe are its own.
class Document : public QObject {
  Q_OBJECT

 public:
  /// One group's.
  struct State {
    /// Tells states apart: each change by the user makes a new one.
    std::int64_t id = 0;
    /// The recipe without its inputs, calibration and findings.
    Recipe settings = {.inputs = {}, .edits = {}, .skip_bad = true, .match_calibration = true};
    SceneReading reading = {};
    /// The frames are still to be looked at.
    bool look_wanted = false;
    int lights_looked_at = 0;
    /// Watched frames have joined since that look.
    bool has_unseen = false;
    /// The user or a recipe has settled the scene, so more frames do not change it.
    bool scene_settled = false;
    /// The recipe that was opened, until the frames change: its order of files decides the result's bits.
    std::shared_ptr<const StoredRecipe> opened = {};
    /// Its findings. Their keys tell the engine whether they still hold.
    std::shared_ptr<const Findings> stored_findings = {};
    /// Tells groups apart.
    std::int64_t group = 0;
    /// These two are as in FrameGroup.
    std::string name = {};
    std::optional<FrameKey> shared_reference = {};
    /// The calibration files that the user chose for a role, which may be none. Cairn matches the other
    /// roles.
    std::map<Role, Paths> masters = {};
    /// Those that are on are the settings' edits.
    Cards cards = {};
    /// What Cairn chose its own steps by, and those steps as it gave them. Null until it has looked.
    std::shared_ptr<const Sitter> sitter = {};
    std::vector<Edit> own_steps = {};

    bool needs_a_look() const { return look_wanted || has_unseen; }
  };
  struct Group {
    State state;
    std::shared_ptr<const std::vector<Row>> lights;
  };
  struct Snapshot {
    State state;
    FrameList::Snapshot frames;
    /// The groups that are not shown, and the shown one's place among all.
    std::vector<Group> others = {};
    int place = 0;
  };
  /// A run of `continuous` changes of one name, as a drag makes, is undone in one step.
  enum class Pace { single, continuous };
  /// A recipe as it was saved, one whose files are elsewhere or different now, or the work before a crash.
  enum class Origin { saved, altered, recovered };
  /// What a change did to the frames: nothing, chose others among them, made another batch of them, or showed
  /// another group's.
  enum class Frames { same, selected, replaced, other_group };

  Document(MessageLog& log, std::filesystem::path sample_folder);

  FrameList& frames() { return frames_; }
  const State& state() const { return state_; }
  const Recipe& settings() const { return state_.settings; }
  /// With the frames, but not the findings.
  Recipe recipe() const { return recipe_of(place_); }
  /// Of the recipe without its inputs, which are slow to list.
  StageKeys keys() const { return StageKeys(recipe_without_inputs(place_)); }
  /// The recipe that brings this work back, when it is opened as recovered.
  Recipe recipe_to_recover() const;
  const std::filesystem::path& sample_folder() const { return sample_folder_; }
  /// Whether there is a batch that no saved result or recipe describes as it is now.
  bool unsaved() const;
  void mark_saved(const State& state);

  /// At least 1, although that one may be empty.
  int group_count() const { return static_cast<int>(others_.size()) + 1; }
  int shown_group() const { return place_; }
  const State& state_of(int place) const { return place == place_ ? state_ : other(place).state; }
  /// Its lights are among these.
  std::span<const Row> rows_of(int place) const {
    return place == place_ ? frames_.rows() : *other(place).lights;
  }
  Recipe recipe_of(int place) const;
  /// Its ticked lights, which may be none.
  FrameGroup frame_group(int place) const;
  /// The masters that its lights get.
  std::vector<CalibrationSet> calibration_of(int place) const;
  void show_group(int place);
  /// The first one's settings stay.
  void merge_groups(const std::set<int>& places);
  /// Moves the rows' whole files, if they are lights. -1 makes a new group of them.
  void move_to_group(const std::vector<int>& rows, int place);
  /// The shown group keeps the first part, and each other becomes a group.
  void split_group(const std::vector<Headers>& parts);
  /// For the shown group. Nothing leaves the choice to Cairn.
  void choose_master(Role role, const std::optional<Paths>& files);
  void start_afresh();

  Snapshot snapshot() const { return {state_, frames_.snapshot(), others_, place_}; }
  void restore(const Snapshot& snapshot);
  /// What open() needs of a recipe. It reads every file's header and copies much, so call it on a worker.
  static Snapshot prepare(StoredRecipe checked, Origin origin, const std::stop_token& stop);
  /// Replaces the batch and its settings.
  void open(Snapshot prepared, Origin origin);

  /// Changes settings for the user. `name` suits "Undo …". Cairn no longer chooses `setting` by itself.
  void change(const QString& name, const std::function<void(Recipe&)>& edit,
              std::optional<Setting> setting = {}, Pace pace = Pace::single);
  void set_cards(const QString& name, Cards cards, Pace pace = Pace::single);
  /// For the shown group's scene.
  std::vector<Edit> own_finish() const;
  Subject subject_of(int place) const;
  bool is_single_image() const { return frames_.count(Role::light) == 1; }
  /// How many series the data set of a group's first light has.
  int series_of(int place) const;
  /// Whether the lights are files that are gone through with sliders, in place of a row for each page.
  bool shows_volumes() const;
  /// A light's row in the list; -1 leaves the choice to Cairn.
  void set_reference(int row);
  /// Takes all of the scene's settings, in place of the user's too.
  void pick_scene(Scene scene);

  void follow_added_frames();
  /// The lights of all groups, to be split afresh. Only those that were not sorted yet then move.
  Headers lights_to_sort() const;
  void end_sort(const std::vector<FrameGroup>& planned);
  /// Puts the new files in the shown group unseen, if their headers say that they continue a run which Cairn
  /// has had a good look at. Otherwise it returns false.
  bool take_in_the_run();
  /// They spare aligning again when the group is shown next, or saved with all others.
  void remember(std::shared_ptr<const Findings> findings) { found_ = std::move(findings); }
  /// Gives the recipe to look at, and takes what was seen.
  Recipe begin_look();
  void end_look(const SceneReading& reading, const std::vector<Input>& set_aside,
                const std::optional<Sitter>& sitter);

  /// Whether new pictures get Cairn's own steps.
  bool finishes = true;

 signals:
  /// Comes before each change that can be undone.
  void about_to_change(const QString& name, cairn::ui::Document::Pace pace);
  void about_to_open();
  void about_to_restore();
  void recipe_changed(cairn::ui::Document::Frames frames);
  void edits_changed();
  /// Anything in state() changed, or unsaved() did.
  void changed();

 private:
  const Group& other(int place) const { return others_.at(place - (place > place_ ? 1 : 0)); }
  Recipe recipe_without_inputs(int place) const;
  std::vector<Group> all_groups() const;
  Group new_group(const std::string& name, const std::vector<Group>& others);
  void install(std::vector<Group> groups, int shown, std::vector<Row> loose);
  std::vector<Row> loose_rows() const;
  void list_other_groups();
  void move_files(std::vector<Group>& groups, const std::set<std::string>& files, int place);
  void begin_change(const QString& name, Pace pace);
  void adopt_settings(Recipe settings);
  void renew_own_steps(Recipe& settings);
  void follow_selection();
  void announce(Frames frames, bool edits_differ = false);

  MessageLog& log_;
  std::filesystem::path sample_folder_;
  State state_;
  std::int64_t last_id_ = 0;
  /// For each group, its state when it was last saved.
  std::map<std::int64_t, std::int64_t> saved_ids_;
  std::vector<Group> others_;
  int place_ = 0;
  std::shared_ptr<const Findings> found_;
  FrameList frames_;
};

}  // namespace cairn::ui
