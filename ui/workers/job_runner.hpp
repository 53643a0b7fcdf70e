#pragma once

#include <QSet>

#include "core/engine/job.hpp"
#include "ui/workers/worker.hpp"

namespace cairn::ui {

/// How a job ended, and what it left.
struct JobEnd : Outcome {
  Report report = {};
  /// The time that it ran for.
  double seconds = 0;
  /// As the user was told them.
  QSet<QString> warnings = {};
  /// The first of them whose advice is a change of settings.
  std::optional<Diagnostic> remediable = {};
};

/// Runs the engine's jobs one after another, and turns their callbacks into signals on the GUI thread.
class JobRunner : public QObject {
  Q_OBJECT

 public:
  using Job = std::function<void(const JobContext&, Report&)>;
  using Done = std::function<void(const JobEnd&)>;

  /// Thousands of warnings would stall the window and bury each other. Past this many about single frames, or
  /// this many others, they become the details of one.
  static constexpr int kMostWarnings = 30;

  explicit JobRunner(DevicePool& devices) : devices_(devices) {}

  /// `title` is shown until the job reports its own stages. The result cancels the job.
  std::stop_source run(const QString& title, const DeviceChoice& device, Job job, Done done);
  /// Takes its turn among the jobs without being shown as one.
  std::stop_source look_up(Worker::Work work, Worker::Done done);
  /// For a running job: calls `call` on the GUI thread.
  void deliver(std::function<void()> call) { worker_.deliver(std::move(call)); }
  /// Look-ups go on.
  void cancel_all();
  bool idle() const { return worker_.idle(); }
  /// Of the last job that succeeded and has stages.
  const std::map<std::string, double>& stage_seconds() const { return stage_seconds_; }

 signals:
  /// `total` is 0 while the amount of work is unknown.
  void progressed(const QString& title, qint64 done, qint64 total);
  void entered(cairn::Stage stage);
  void became_idle();
  void warned(const QString& warning, const QString& details);
  void device_failed(const QString& error);

 private:
  /// What a job leaves for the GUI thread.
  struct Record;

  JobContext make_context(const DeviceChoice& device, const std::stop_token& stop, Record& record);

  DevicePool& devices_;
  std::deque<std::stop_source> unfinished_jobs_;
  std::map<std::string, double> stage_seconds_;
  Worker worker_;
};

}  // namespace cairn::ui
