#include "ui/workers/job_runner.hpp"

#include <QElapsedTimer>

#include "ui/text.hpp"

namespace cairn::ui {

std::stop_source JobRunner::run(const QString& title, const DeviceChoice& device, Job job, Done done) {
  struct Record {
    Report report;
    double seconds = 0;
  };
  const auto record = std::make_shared<Record>();
  return worker_.post(
      [this, title, device, record, job = std::move(job)](const std::stop_token& stop) {
        worker_.deliver([this, title] { emit progressed(title, 0, 0); });
        QElapsedTimer timer;
        timer.start();
        job(make_context(device, stop), record->report);
        record->seconds = static_cast<double>(timer.nsecsElapsed()) / 1e9;
      },
      [this, record, done = std::move(done)](const Outcome& outcome) {
        done(outcome, record->report, record->seconds);
        if (idle()) emit became_idle();
      });
}

std::stop_source JobRunner::look_up(Worker::Work work, Worker::Done done) {
  return worker_.post(std::move(work), [this, done = std::move(done)](const Outcome& outcome) {
    if (done) done(outcome);
    if (idle()) emit became_idle();
  });
}

JobContext JobRunner::make_context(const DeviceChoice& device, const std::stop_token& stop) {
  JobContext context{devices_, device, stop};
  context.warn = [this, left_out = std::make_shared<int>()](const std::string& warning) {
    // Thousands of these would stall the window and bury the other warnings.
    constexpr int kMostLeftOut = 30;
    const int count = warning.starts_with("Left out") ? ++*left_out : 0;
    if (count > kMostLeftOut + 1) return;
    const QString text = count > kMostLeftOut ? tr("More frames were left out. Each one's row says why.")
                                              : display_text(warning);
    worker_.deliver([this, text] { emit warned(text); });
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
      emit progressed(describe(stage), done, total);
    });
  };
  return context;
}

QString JobRunner::describe(Stage stage) {
  switch (stage) {
    case Stage::checking: return tr("Checking");
    case Stage::stacking: return tr("Stacking");
    case Stage::editing: return tr("Editing");
    case Stage::saving: return tr("Saving");
    case Stage::reading: return tr("Reading");
    case Stage::calibrating: return tr("Calibrating");
    case Stage::aligning: return tr("Aligning");
  }
  return {};
}

}  // namespace cairn::ui
