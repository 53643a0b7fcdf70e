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
  void save_result(const Output& output);
  /// The same, for a file that does not count as keeping the work. `done` is told when it has ended.
  void export_result(const Output& output, std::function<void()> done);
  /// Of all groups.
  std::vector<Input> ticked_files() const;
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

  JobRunner::Job result_job(const Output& output);
  void save(const std::filesystem::path& target, JobRunner::Job job, Keeps keeps);

  Document& document_;
  Scheduler& scheduler_;
  DeviceMonitor& monitor_;
  JobRunner& jobs_;
  MessageLog& log_;
  int saves_running_ = 0;
};

}  // namespace cairn::ui
