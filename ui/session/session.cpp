#include "ui/session/session.hpp"

#include "core/engine/sample_batch.hpp"

namespace cairn::ui {

Session::Session(DevicePool& devices, std::filesystem::path sample_folder)
    : devices_(devices),
      document_(log_, std::move(sample_folder)),
      monitor_(devices),
      scanner_(document_.frames(), devices),
      jobs_(devices),
      scheduler_(document_, scanner_, monitor_, jobs_, log_),
      exporter_(document_, scheduler_, monitor_, jobs_, log_) {
  const auto fail = [this](const QString& error) { log_.add(Severity::error, error); };
  connect(&scanner_, &FrameScanner::listed, this, &Session::announce_listing);
  connect(&scanner_, &FrameScanner::passed_over, this,
          [this](const QString& summary, const QString& details) {
            log_.add(Severity::note, summary, {}, details);
          });
  connect(&scanner_, &FrameScanner::failed, this, fail);
  connect(&monitor_, &DeviceMonitor::failed, this, fail);
  connect(&monitor_, &DeviceMonitor::short_of_memory, this, [this] {
    log_.add(Severity::note,
             tr("The GPU ran short of memory and went on in smaller pieces, with the same result."));
  });
  connect(&jobs_, &JobRunner::warned, this, [this](const QString& text, const QString& details) {
    log_.add(Severity::warning, text, {}, details);
  });
  connect(&jobs_, &JobRunner::device_failed, &monitor_, &DeviceMonitor::report_failure);
  connect(&jobs_, &JobRunner::became_idle, &monitor_, &DeviceMonitor::refresh);
  monitor_.pick("auto");
}

void Session::add_sample() {
  const auto files = std::make_shared<Paths>();
  jobs_.run(
      tr("Making the sample"), {},
      [files, folder = document_.sample_folder()](const JobContext& context, Report&) {
        *files = write_sample_batch(folder, true, context.stop);
      },
      [this, files](const JobEnd& end) {
        if (end.succeeded()) scanner_.add(*files);
        if (!end.error.isEmpty()) log_.add(Severity::error, end.error);
      });
}

void Session::clear() {
  scanner_.cancel_all();
  if (frames().rowCount() == 0) return;
  document_.start_afresh();
  log_.clear();
}

void Session::announce_listing(int added, int repeated) {
  if (repeated > 0) log_.add(Severity::note, tr("Passed over %1 already listed").arg(count_files(repeated)));
  if (added == 0) return;
  log_.add(Severity::note, tr("Added %1").arg(count_files(added)));
  document_.follow_added_frames();
}

}  // namespace cairn::ui
