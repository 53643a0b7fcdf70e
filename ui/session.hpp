#pragma once

#include "core/engine/recipe_file.hpp"
#include "core/engine/scene.hpp"
#include "ui/models/frame_list.hpp"
#include "ui/models/message_log.hpp"
#include "ui/workers/device_monitor.hpp"
#include "ui/workers/frame_scanner.hpp"
#include "ui/workers/live_runner.hpp"

namespace cairn::ui {

/// The batch and its settings, without widgets. It keeps the stack up to date as they change, and saves it.
class Session : public QObject {
  Q_OBJECT

 public:
  /// With the frames, all that undo brings back.
  struct State {
    /// Tells states apart: each change by the user makes a new one.
    std::int64_t id = 0;
    /// The recipe without its inputs, calibration and findings.
    Recipe settings = {};
    SceneReading reading = {};
    /// The frames are still to be looked at.
    bool look_wanted = false;
    int lights_looked_at = 0;
    /// The user or a recipe has settled the scene, so more frames do not change it.
    bool scene_settled = false;
    /// The recipe that was opened, until the frames change: its order of files decides the result's bits.
    std::shared_ptr<const StoredRecipe> opened = {};
    /// Its findings, while they hold.
    std::shared_ptr<const DatedFindings> stored_findings = {};
  };
  struct Snapshot {
    State state;
    FrameList::Snapshot frames;
  };
  /// A run of `continuous` changes of one name, as a drag makes, is undone in one step.
  enum class Pace { single, continuous };
  /// A recipe as it was saved, one whose files are elsewhere or different now, or the work before a crash.
  enum class Origin { saved, altered, recovered };

  /// `sample_folder` is where the generated sample batch may be written.
  Session(DevicePool& devices, std::filesystem::path sample_folder);

  DevicePool& devices() { return devices_; }
  FrameList& frames() { return frames_; }
  MessageLog& log() { return log_; }
  DeviceMonitor& monitor() { return monitor_; }
  FrameScanner& scanner() { return scanner_; }
  JobRunner& jobs() { return jobs_; }
  LiveRunner& live() { return live_; }

  const std::filesystem::path& sample_folder() const { return sample_folder_; }
  /// The stack before its edits.
  const Source& result() const { return result_; }
  const State& state() const { return state_; }
  /// The recipe without its inputs.
  const Recipe& settings() const { return state_.settings; }
  /// With the frames, but not the findings.
  Recipe recipe() const;
  /// Of the result, while that is ready.
  const Findings& findings() const { return findings_->findings; }
  /// The result's, or else the opened recipe's; null if there are none.
  std::shared_ptr<const DatedFindings> known_findings() const;
  /// The recipe that brings this work back, when it is opened as recovered.
  Recipe recipe_to_recover() const;
  /// Of the last job that succeeded.
  const std::map<std::string, double>& stage_seconds() const { return stage_seconds_; }
  bool saving() const { return saves_running_ > 0; }
  /// Whether there is a batch that no saved result or recipe describes as it is now.
  bool unsaved() const;
  bool idle() const;
  Snapshot snapshot() const { return {state_, frames_.snapshot()}; }

  void add(const Paths& paths, std::optional<Role> group = {});
  void add_sample();
  /// Starts afresh. Only the edits stay.
  void clear();
  /// What open() needs of a recipe. It reads every file's header and copies much, so call it on a worker.
  /// `files` are from before the recipe was checked.
  static Snapshot prepare(StoredRecipe checked, FileStamps files, Origin origin, const std::stop_token& stop);
  /// Replaces the batch and its settings.
  void open(Snapshot prepared, Origin origin);
  void restore(const Snapshot& snapshot);

  /// Changes settings for the user. `name` suits "Undo …". Cairn no longer chooses `setting` by itself.
  void change(const QString& name, const std::function<void(Recipe&)>& edit,
              std::optional<Setting> setting = {}, Pace pace = Pace::single);
  void set_method(StackMethod method);
  void set_along(Along along);
  void set_edits(const std::vector<Edit>& edits);
  /// A light's row in the list; -1 leaves the choice to Cairn.
  void set_reference(int row);
  /// Takes all of the scene's settings, in place of the user's too.
  void pick_scene(Scene scene);

  /// What the user is looking at, which is stacked first.
  void set_visible(const Rect& region) { request_.visible = region; }
  void want_rejected(bool wanted);
  void want_quality(bool wanted);
  void restack();
  void cancel();

  /// Saves the result that is on screen, or refuses: if it is not ready, or a file has changed since.
  void save_result(const Output& output);
  /// The same, for a file that does not count as keeping the work. `done` is told whether it was written.
  void export_result(const Output& output, std::function<void(bool)> done);
  /// The output is a folder.
  void save_each_frame(const Output& output);
  /// `saving` says how a replay saves the result.
  void save_recipe_as(const std::filesystem::path& file, const Output& saving);

 signals:
  void result_changed();
  void edits_changed();
  /// Anything in state() changed, or unsaved() did.
  void state_changed();
  /// Comes before each change that can be undone.
  void about_to_change(const QString& name, cairn::ui::Session::Pace pace);
  void save_finished(const std::filesystem::path& target, bool succeeded);

 private:
  /// Whether the frames that the running stack is preparing are of use to the next one.
  enum class Prepared { useful, useless };
  /// Whether a save leaves nothing to ask about on closing.
  enum class Keeps { work, nothing };

  void begin_change(const QString& name, Pace pace);
  void adopt_settings(Recipe changed);
  void announce_listing(int added, int repeated);
  void follow_frames();
  void outdate(Prepared prepared);
  void start_stack_when_possible();
  void look_at_frames(const DeviceChoice& device);
  void report_calibration();
  void finish_stack(const Outcome& outcome, const Report& report, double seconds, const Source& stacked);
  void show_interim(const std::shared_ptr<const Image>& image, const std::shared_ptr<const Image>& rejected);
  void end_without_result(const Outcome& outcome);
  JobRunner::Job result_job(const Output& output);
  void save(const std::filesystem::path& target, JobRunner::Job job, Keeps keeps);

  DevicePool& devices_;
  std::filesystem::path sample_folder_;
  State state_;
  std::int64_t last_id_ = 0;
  std::int64_t saved_id_ = 0;
  /// As it was before the last change to the frames.
  Calibration calibration_before_;
  Source result_;
  std::shared_ptr<const DatedFindings> findings_ = std::make_shared<DatedFindings>();
  std::set<std::string> stack_warnings_;
  std::map<std::string, double> stage_seconds_;
  LiveRequest request_;
  bool quality_wanted_ = false;
  bool stack_wanted_ = false;
  /// Counts changes that outdate the stack, so that a late result is never taken for the current one.
  std::int64_t revision_ = 0;
  /// The first revision whose results may still be shown while a newer one is made.
  std::int64_t showable_from_ = 0;
  std::int64_t running_revision_ = 0;
  std::optional<std::stop_source> looking_;
  int saves_running_ = 0;
  FrameList frames_;
  MessageLog log_;
  DeviceMonitor monitor_;
  FrameScanner scanner_;
  JobRunner jobs_;
  LiveRunner live_;
};

}  // namespace cairn::ui
