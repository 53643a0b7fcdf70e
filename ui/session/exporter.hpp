#pragma once

#include "ui/session/scheduler.hpp"

namespace cairn::ui {

/// Saves a document's result, frames and recipe, and says how that went.
class Exporter : public QObject {
  Q_OBJECT

 public:
  Exporter(Document& document, Scheduler& scheduler, DeviceMonitor& monitor, JobRunner& jobs, MessageLog& log)
      : document_(document), scheduler_(scheduler), monitor_(monitor), jobs_(jobs), log_(log) {}

  bool saving() const { return saves_running_ > 0; }

  /// Saves the result that is on screen, or refuses: if it is not ready, or a file has changed since.
  /// A file that holds measurements gets the steps that are only for the look if `with_finish` says so.
  void save_result(const Output& output, bool with_finish = false);
  /// The recipe and the output that this comes to.
  std::pair<Recipe, Output> order_for(Output output, bool with_finish) const;
  /// The same, for a file that does not count as keeping the work. `done` is told when it has ended.
  void export_result(const Output& output, std::function<void()> done);
  /// Of all groups.
  std::vector<Input> ticked_files() const;
  /// Then it is the shown group's frames that are saved, as they are shown.
  bool saves_each_aligned() const {
    return document_.settings().align != Alignment::none && !document_.is_single_image();
  }
  struct CompositeFile {
    std::string palette;
    std::filesystem::path path;
  };
  /// What save_all() makes of the shown target's filters, or else of another's.
  std::optional<CompositeFile> composite_in(const Output& folder) const;
  /// For these two the output is a folder.
  void save_all(const Output& output);
  void save_each_frame(const Output& output);
  /// `saving` says how a replay saves the result.
  void save_recipe_as(const std::filesystem::path& file, const Output& saving);

 signals:
  void finished(const std::filesystem::path& target, bool succeeded);

 private:
  /// Whether a save leaves nothing to ask about on closing.
  enum class Keeps { work, all_groups, nothing };

  JobRunner::Job result_job(const Output& wanted, bool with_finish);
  void save(const std::filesystem::path& target, JobRunner::Job job, Keeps keeps);

  Document& document_;
  Scheduler& scheduler_;
  DeviceMonitor& monitor_;
  JobRunner& jobs_;
  MessageLog& log_;
  int saves_running_ = 0;
};

}  // namespace cairn::ui
