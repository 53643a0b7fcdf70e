#pragma once

#include <QSet>

#include "ui/session/document.hpp"
#include "ui/workers/device_monitor.hpp"
#include "ui/workers/frame_scanner.hpp"
#include "ui/workers/live_runner.hpp"

namespace cairn::ui {

/// Keeps a document's stack up to date. The stages' keys say what a change has outdated.
class Scheduler : public QObject {
  Q_OBJECT

 public:
  Scheduler(Document& document, FrameScanner& scanner, DeviceMonitor& monitor, JobRunner& jobs,
            MessageLog& log);

  /// The stack before its edits.
  const Source& result() const { return result_; }
  /// Of the last result.
  const Findings& findings() const { return *findings_; }
  /// The result's while that is ready, or else the opened recipe's; null if there are none.
  std::shared_ptr<const Findings> known_findings() const;
  LiveRunner& live() { return live_; }
  bool idle() const { return !stack_wanted_; }

  /// What the user is looking at, which is stacked first.
  void set_visible(const Rect& region) { request_.visible = region; }
  void want_rejected(bool wanted);
  void want_quality(bool wanted);
  /// Of a result with several.
  void want_page(std::int64_t page);
  /// While a folder is watched, each new frame shows after the same time, however many there are. The frames
  /// are looked at together again when that ends.
  void set_watching(bool watching);
  /// Whether the picture has all frames in it, even if the exact stack is still being made.
  bool shows_all_frames() const { return idle() && !scanner_.scanning() && live_.has_grown(); }
  void restack() { outdate(Prepared::useless); }
  void cancel();

 signals:
  void result_changed();
  /// The result has a fault that this advice would mend; with Advice::none, it no longer has.
  void advised(const QString& fault, cairn::Advice advice);

 private:
  /// Whether the frames that the running stack is preparing are of use to the next one.
  enum class Prepared { useful, useless };

  void follow_recipe(Document::Frames frames);
  void outdate(Prepared prepared);
  void start_when_possible();
  void start_first_picture();
  void show_draft(const Source& draft);
  void start_sort(const DeviceChoice& device);
  void start_look(const DeviceChoice& device);
  void start_stack(const DeviceChoice& device);
  void report_calibration();
  void advise(const std::optional<Diagnostic>& fault);
  void finish_stack(const JobEnd& end, const Source& stacked);
  void show_interim(const LiveResult& interim);
  void end_without_result(const Outcome& outcome);

  Document& document_;
  FrameList& frames_;
  FrameScanner& scanner_;
  DeviceMonitor& monitor_;
  JobRunner& jobs_;
  MessageLog& log_;
  LiveRunner live_;

  StageKeys keys_;
  Source result_;
  std::shared_ptr<const Findings> findings_ = std::make_shared<Findings>();
  QSet<QString> warnings_;
  Advice advice_ = Advice::none;
  LiveRequest request_;
  bool stack_wanted_ = false;
  /// Whether the steps take the stack in float.
  bool unrounded_ = false;
  /// Counts changes that outdate the stack, so that a late result is never taken for the current one.
  std::int64_t revision_ = 0;
  /// The first revision whose results may still be shown while a newer one is made.
  std::int64_t showable_from_ = 0;
  /// What that was when a first picture was last asked for.
  std::int64_t first_picture_for_ = -1;
  std::int64_t running_revision_ = 0;
  /// Set while frames are being sorted or looked at.
  std::optional<std::stop_source> looking_;
};

}  // namespace cairn::ui
