#pragma once

#include <QPoint>
#include <QTimer>

#include "core/engine/live_stack.hpp"
#include "ui/workers/job_runner.hpp"

namespace cairn::ui {

/// An image to look at, or why there is none.
struct Source : LiveResult {
  enum class State { none, working, ready, cancelled, failed };

  /// While working, the image is the previous one, if any.
  State state = State::none;
  bool faint = false;
  QString error = {};
  /// Of a stack. They are moved here from its report.
  std::shared_ptr<const Findings> findings = {};

  /// It measures the image, so call it on a worker.
  static Source of(const LiveResult& result);
  static Source of(const std::shared_ptr<const Image>& image) { return of(LiveResult{image, {}, {}}); }
  static Source lacking(const Outcome& outcome) {
    return {{}, outcome.cancelled ? State::cancelled : State::failed, false, outcome.error};
  }
};

/// Drives a LiveStack on the jobs' thread, one stack at a time.
class LiveRunner : public QObject {
  Q_OBJECT

 public:
  using Done = std::function<void(const JobEnd&, const Source&)>;

  explicit LiveRunner(JobRunner& jobs);

  bool running() const { return running_; }
  /// Only jobs may use it.
  std::shared_ptr<LiveStack> stack() const { return stack_; }
  /// `stored` are the findings of a recipe that was opened, if any.
  void start(Recipe recipe, std::shared_ptr<const Findings> stored, const DeviceChoice& device,
             const LiveRequest& request, Done done);
  /// Whether the running stack has shown a picture with all of its frames.
  bool has_grown() const { return running_ && grown_; }
  void stop() { stop_.request_stop(); }
  /// Stops the running stack once it has shown something or has had its chance to. Stopping at once would
  /// freeze the picture during a drag, or throw away an alignment that the next stack needs too.
  void stop_soon();
  void release();
  /// Whether frames that join are first shown averaged into the last picture.
  void set_growing(bool grows) { grows_ = grows; }
  bool grows() const { return grows_; }

  /// These two ask about the last result. Each replaces its earlier question, whose `answer` is not called.
  void explain(QPoint pixel, std::function<void(const std::optional<PixelStory>&)> answer);
  void fetch_frame(const FrameKey& frame, std::function<void(const Source&)> answer);
  /// `answer` is called only if there is such a frame.
  void find_sharpest(const Rect& part, std::function<void(const FrameKey&)> answer);

 signals:
  /// The running stack's result, exact only in the visible part, or with new frames only averaged in.
  void glimpsed(const cairn::LiveResult& result);
  void drafted(const cairn::ui::Source& draft);

 private:
  void stop_if_due();

  JobRunner& jobs_;
  std::shared_ptr<LiveStack> stack_ = std::make_shared<LiveStack>();
  std::stop_source stop_;
  std::stop_source explaining_;
  std::stop_source fetching_;
  bool running_ = false;
  bool outdated_ = false;
  bool preparing_ = false;
  bool grown_ = false;
  bool grows_ = false;
  /// Runs while the stack may still show something in time.
  QTimer chance_;
};

}  // namespace cairn::ui
