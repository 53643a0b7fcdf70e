#pragma once

#include "core/recipe/recipe_file.hpp"
#include "core/recipe/stages.hpp"
#include "core/scene/scene.hpp"
#include "ui/models/frame_list.hpp"
#include "ui/models/message_log.hpp"

namespace cairn::ui {

/// The batch and its settings: all that undo brings back. It starts no work.
class Document : public QObject {
  Q_OBJECT

 public:
  struct State {
    /// Tells states apart: each change by the user makes a new one.
    std::int64_t id = 0;
    /// The recipe without its inputs, calibration and findings.
    Recipe settings = {.inputs = {}, .edits = {}, .skip_bad = true};
    SceneReading reading = {};
    /// The frames are still to be looked at.
    bool look_wanted = false;
    int lights_looked_at = 0;
    /// The user or a recipe has settled the scene, so more frames do not change it.
    bool scene_settled = false;
    /// The recipe that was opened, until the frames change: its order of files decides the result's bits.
    std::shared_ptr<const StoredRecipe> opened = {};
    /// Its findings. Their keys tell the engine whether they still hold.
    std::shared_ptr<const Findings> stored_findings = {};
  };
  struct Snapshot {
    State state;
    FrameList::Snapshot frames;
  };
  /// A run of `continuous` changes of one name, as a drag makes, is undone in one step.
  enum class Pace { single, continuous };
  /// A recipe as it was saved, one whose files are elsewhere or different now, or the work before a crash.
  enum class Origin { saved, altered, recovered };
  /// What a change did to the frames: nothing, chose others among them, or made another batch of them.
  enum class Frames { same, selected, replaced };

  Document(MessageLog& log, std::filesystem::path sample_folder);

  FrameList& frames() { return frames_; }
  const State& state() const { return state_; }
  const Recipe& settings() const { return state_.settings; }
  /// With the frames, but not the findings.
  Recipe recipe() const;
  /// Of the recipe without its inputs, which are slow to list.
  StageKeys keys() const { return StageKeys(recipe_without_inputs()); }
  /// The recipe that brings this work back, when it is opened as recovered.
  Recipe recipe_to_recover() const;
  const std::filesystem::path& sample_folder() const { return sample_folder_; }
  /// Whether there is a batch that no saved result or recipe describes as it is now.
  bool unsaved() const;
  void mark_saved(std::int64_t state);

  Snapshot snapshot() const { return {state_, frames_.snapshot()}; }
  void restore(const Snapshot& snapshot);
  /// What open() needs of a recipe. It reads every file's header and copies much, so call it on a worker.
  static Snapshot prepare(StoredRecipe checked, Origin origin, const std::stop_token& stop);
  /// Replaces the batch and its settings.
  void open(Snapshot prepared, Origin origin);

  /// Changes settings for the user. `name` suits "Undo …". Cairn no longer chooses `setting` by itself.
  void change(const QString& name, const std::function<void(Recipe&)>& edit,
              std::optional<Setting> setting = {}, Pace pace = Pace::single);
  void set_edits(const std::vector<Edit>& edits);
  /// A light's row in the list; -1 leaves the choice to Cairn.
  void set_reference(int row);
  /// Takes all of the scene's settings, in place of the user's too.
  void pick_scene(Scene scene);

  void follow_added_frames();
  /// Gives the recipe to look at, and takes what was seen.
  Recipe begin_look();
  void end_look(const SceneReading& reading, const std::vector<Input>& set_aside);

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
  Recipe recipe_without_inputs() const;
  void begin_change(const QString& name, Pace pace);
  void adopt_settings(Recipe settings);
  void follow_selection();
  void announce(Frames frames, bool edits_differ = false);

  MessageLog& log_;
  std::filesystem::path sample_folder_;
  State state_;
  std::int64_t last_id_ = 0;
  std::int64_t saved_id_ = 0;
  FrameList frames_;
};

}  // namespace cairn::ui
