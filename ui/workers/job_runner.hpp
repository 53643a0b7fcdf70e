#pragma once

#include "core/engine/job.hpp"
#include "ui/workers/worker.hpp"

namespace cairn::ui {

/// The report's warnings that name none of its frames.
std::vector<std::string> warnings_about_result(const Report& report);

/// Runs the engine's jobs one after another, and turns their callbacks into signals on the GUI thread.
class JobRunner : public QObject {
  Q_OBJECT

 public:
  using Job = std::function<void(const JobContext&, Report&)>;
  /// `seconds` is the time that the job ran for.
  using Done = std::function<void(const Outcome&, const Report&, double seconds)>;

  /// Thousands of warnings would stall the window and bury each other. Past this many, those that name a
  /// frame become the details of more_warnings(), and the others follow when the job ends.
  static constexpr int kMostWarnings = 30;
  static QString more_warnings();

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
  void tell_held_warnings(const Record& record);
  static QString describe(Stage stage);

  DevicePool& devices_;
  std::deque<std::stop_source> unfinished_jobs_;
  Worker worker_;
};

}  // namespace cairn::ui
