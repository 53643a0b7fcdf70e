#include "ui/workers/job_runner.hpp"

#include <QElapsedTimer>

#include "ui/base/names.hpp"

namespace cairn::ui {

struct JobRunner::Record : JobEnd {
  int about_frames = 0;
  int about_the_rest = 0;
  QStringList folded;
};

std::stop_source JobRunner::run(const QString& title, const DeviceChoice& device, Job job, Done done) {
  const auto record = std::make_shared<Record>();
  return unfinished_jobs_.emplace_back(worker_.post(
      [this, title, device, record, job = std::move(job)](const std::stop_token& stop) {
        worker_.deliver([this, title] { emit progressed(title, 0, 0); });
        QElapsedTimer timer;
        timer.start();
        job(make_context(device, stop, *record), record->report);
        record->seconds = static_cast<double>(timer.nsecsElapsed()) / 1e9;
      },
      [this, record, done = std::move(done)](const Outcome& outcome) {
        unfinished_jobs_.pop_front();
        static_cast<Outcome&>(*record) = outcome;
        if (!record->folded.isEmpty()) {
          const QString more = tr(
              "There are more warnings about single frames. A row says why its frame was left out, and Copy "
              "report lists them all.");
          record->warnings << more;
          emit warned(more, record->folded.join('\n'));
        }
        if (outcome.succeeded() && !record->report.seconds.empty()) stage_seconds_ = record->report.seconds;
        done(*record);
        if (idle()) emit became_idle();
      }));
}

void JobRunner::cancel_all() {
  for (std::stop_source& job : unfinished_jobs_) job.request_stop();
}

std::stop_source JobRunner::look_up(Worker::Work work, Worker::Done done) {
  return worker_.post(std::move(work), [this, done = std::move(done)](const Outcome& outcome) {
    if (done) done(outcome);
    if (idle()) emit became_idle();
  });
}

JobContext JobRunner::make_context(const DeviceChoice& device, const std::stop_token& stop, Record& record) {
  JobContext context{devices_, device, stop};
  context.diagnose = [this, &record](const Diagnostic& diagnostic) {
    const QString text = display_text(diagnostic.message(with_controls));
    if (!record.remediable && *button_label(diagnostic.advice) != '\0') record.remediable = diagnostic;
    if (++(diagnostic.frame.empty() ? record.about_the_rest : record.about_frames) > kMostWarnings)
      return record.folded.append(text);
    record.warnings << text;
    worker_.deliver([this, text] { emit warned(text, {}); });
  };
  context.device_failed = [this](const Error& error) {
    worker_.deliver([this, text = display_text(error.message())] { emit device_failed(text); });
  };
  // Thousands of small frames would flood the event loop, so only whole percents are passed on.
  const auto last = std::make_shared<std::pair<Stage, std::int64_t>>(Stage::checking, -1);
  context.progress = [this, last](Stage stage, std::int64_t done, std::int64_t total) {
    const std::pair now(stage, total > 0 ? done * 100 / total : 0);
    if (std::exchange(*last, now) == now) return;
    worker_.deliver([this, stage, done, total] {
      emit entered(stage);
      emit progressed(title_of(stage), done, total);
    });
  };
  return context;
}

}  // namespace cairn::ui
