#pragma once

#include <QPoint>
#include <QTimer>

#include "core/engine/live_stack.hpp"
#include "ui/workers/file_stamps.hpp"
#include "ui/workers/job_runner.hpp"

namespace cairn::ui {

/// An image to look at, or why there is none.
struct Source {
  enum class State { none, working, ready, cancelled, failed };

  State state = State::none;
  /// While working, the previous image, if any.
  std::shared_ptr<const Image> image = {};
  bool faint = false;
  QString error = {};
  /// As in LiveResult.
  std::shared_ptr<const Image> rejected = {};
  std::optional<double> noise_gain = {};
  bool more_pages = false;
  /// Of a stack. They are moved here from its report.
  std::shared_ptr<const DatedFindings> findings = {};
  /// Of a stack as a whole.
  std::vector<std::string> warnings = {};
};

/// Drives a LiveStack on the jobs' thread, one stack at a time.
class LiveRunner : public QObject {
  Q_OBJECT

 public:
  using Done = std::function<void(const Outcome&, const Report&, double seconds, const Source&)>;

  explicit LiveRunner(JobRunner& jobs);

  bool running() const { return running_; }
  /// `stored` are the findings of a recipe that was opened, if any.
  void start(Recipe recipe, std::shared_ptr<const DatedFindings> stored, const DeviceChoice& device,
             const LiveRequest& request, Done done);
  void stop() { stop_.request_stop(); }
  /// Stops the running stack once it has shown something or has had its chance to. Stopping at once would
  /// freeze the picture during a drag, or throw away an alignment that the next stack needs too.
  void stop_soon();
  void release();

  /// These two ask about the last result. Each replaces its earlier question, whose `answer` is not called.
  void explain(QPoint pixel, std::function<void(const std::optional<PixelStory>&)> answer);
  void fetch_frame(const FrameKey& frame, std::function<void(const Source&)> answer);

 signals:
  /// The running stack's result, exact only in the visible part.
  void glimpsed(const cairn::LiveResult& result);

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
  /// Runs while the stack may still show something in time.
  QTimer chance_;
};

}  // namespace cairn::ui
