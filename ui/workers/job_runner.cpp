#include "ui/workers/job_runner.hpp"

#include <QElapsedTimer>

#include "ui/text.hpp"

namespace cairn::ui {
namespace {

/// How the paths of all of the report's frames begin.
std::string_view start_of_paths(const Report& report) {
  if (report.frames.empty()) return {};
  std::string_view start = report.frames.front().path.native();
  for (const FrameReport& frame : report.frames)
    start = start.substr(0, std::ranges::mismatch(start, frame.path.native()).in1 - start.begin());
  return start;
}

bool names_a_frame(const std::string& warning, std::string_view start_of_paths) {
  return !start_of_paths.empty() && warning.find(start_of_paths) != std::string::npos;
}

}  // namespace

std::vector<std::string> warnings_about_result(const Report& report) {
  std::vector<std::string> warnings = report.warnings;
  const std::string_view start = start_of_paths(report);
  std::erase_if(warnings, [&](const std::string& warning) { return names_a_frame(warning, start); });
  return warnings;
}

struct JobRunner::Record {
  Report report;
  double seconds = 0;
  int warnings_told = 0;
  std::vector<std::string> warnings_held;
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
        tell_held_warnings(*record);
        done(outcome, record->report, record->seconds);
        if (idle()) emit became_idle();
      }));
}

void JobRunner::cancel_all() {
  for (std::stop_source& job : unfinished_jobs_) job.request_stop();
}

QString JobRunner::more_warnings() {
  return tr(
      "There are more warnings about single frames. A row says why its frame was left out, and Copy report "
      "lists them all.");
}

void JobRunner::tell_held_warnings(const Record& record) {
  const std::string_view start = start_of_paths(record.report);
  int told = 0;
  std::string folded;
  for (const std::string& warning : record.warnings_held) {
    if (names_a_frame(warning, start) || ++told > kMostWarnings) {
      folded += warning + '\n';
    } else {
      emit warned(display_text(warning), {});
    }
  }
  if (!folded.empty()) emit warned(more_warnings(), display_text(folded).trimmed());
}

std::stop_source JobRunner::look_up(Worker::Work work, Worker::Done done) {
  return worker_.post(std::move(work), [this, done = std::move(done)](const Outcome& outcome) {
    if (done) done(outcome);
    if (idle()) emit became_idle();
  });
}

JobContext JobRunner::make_context(const DeviceChoice& device, const std::stop_token& stop, Record& record) {
  JobContext context{devices_, device, stop};
  context.warn = [this, &record](const std::string& warning) {
    if (++record.warnings_told > kMostWarnings) return record.warnings_held.push_back(warning);
    worker_.deliver([this, text = display_text(warning)] { emit warned(text, {}); });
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
