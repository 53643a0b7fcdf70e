#include "ui/workers/live_runner.hpp"

#include "core/engine/preview.hpp"

namespace cairn::ui {
namespace {

constexpr int kChanceMilliseconds = 300;

}  // namespace

Source Source::of(const LiveResult& result) {
  return {result, State::ready, is_faint(*result.image)};
}

LiveRunner::LiveRunner(JobRunner& jobs) : jobs_(jobs) {
  chance_.setSingleShot(true);
  chance_.setInterval(kChanceMilliseconds);
  connect(&chance_, &QTimer::timeout, this, &LiveRunner::stop_if_due);
  connect(&jobs, &JobRunner::entered, this, [this](Stage stage) {
    preparing_ = stage == Stage::reading || stage == Stage::calibrating || stage == Stage::aligning;
    stop_if_due();
  });
}

void LiveRunner::start(Recipe recipe, std::shared_ptr<const Findings> stored, const DeviceChoice& device,
                       const LiveRequest& request, Done done) {
  running_ = true;
  outdated_ = preparing_ = grown_ = false;
  chance_.start();
  LiveRequest asked = request;
  asked.visible_ready = [this, jobs = &jobs_](const LiveResult& result) {
    jobs->deliver([this, result] {
      chance_.stop();
      emit glimpsed(result);
      stop_if_due();
    });
  };
  if (grows_) {
    asked.grown_ready = [this, jobs = &jobs_, show = asked.visible_ready](const LiveResult& result) {
      jobs->deliver([this] { grown_ = true; });
      show(result);
    };
  }
  asked.draft_ready = [this, jobs = &jobs_](const LiveResult& draft) {
    jobs->deliver([this, source = Source::of(draft)] { emit drafted(source); });
  };
  const auto made = std::make_shared<Source>();
  const auto order = std::make_shared<Recipe>(std::move(recipe));
  stop_ = jobs_.run(
      tr("Stacking"), device,
      [stack = stack_, order, stored = std::move(stored), asked, made](const JobContext& context,
                                                                       Report& report) {
        if (stored) order->findings = *stored;
        *made = Source::of(stack->stack(*order, context, report, asked));
        made->findings = std::make_shared<const Findings>(std::move(report.findings));
      },
      [this, made, done = std::move(done)](const JobEnd& end) {
        running_ = outdated_ = false;
        chance_.stop();
        done(end, *made);
      });
}

void LiveRunner::stop_soon() {
  outdated_ = running_;
  stop_if_due();
}

void LiveRunner::stop_if_due() {
  if (outdated_ && !preparing_ && !chance_.isActive()) stop();
}

void LiveRunner::release() {
  jobs_.look_up([stack = stack_](const std::stop_token&) { stack->release(); }, {});
}

void LiveRunner::explain(QPoint pixel, std::function<void(const std::optional<PixelStory>&)> answer) {
  explaining_.request_stop();
  explaining_ = {};
  const auto story = std::make_shared<std::optional<PixelStory>>();
  jobs_.look_up(
      [stack = stack_, story, pixel, asked = explaining_](const std::stop_token&) {
        if (!asked.stop_requested()) *story = stack->explain(pixel.x(), pixel.y());
      },
      [story, asked = explaining_, answer = std::move(answer)](const Outcome&) {
        if (!asked.stop_requested()) answer(*story);
      });
}

void LiveRunner::find_sharpest(const Rect& part, std::function<void(const FrameKey&)> answer) {
  const auto frame = std::make_shared<std::optional<FrameKey>>();
  jobs_.look_up(
      [stack = stack_, frame, part](const std::stop_token&) { *frame = stack->sharpest_frame(part); },
      [frame, answer = std::move(answer)](const Outcome&) {
        if (*frame) answer(**frame);
      });
}

void LiveRunner::fetch_frame(const FrameKey& frame, std::function<void(const Source&)> answer) {
  fetching_.request_stop();
  fetching_ = {};
  const auto fetched = std::make_shared<Source>();
  jobs_.look_up(
      [stack = stack_, fetched, frame, asked = fetching_](const std::stop_token&) {
        const auto image = asked.stop_requested() ? nullptr : stack->aligned_frame(frame);
        if (image) *fetched = Source::of(image);
      },
      [fetched, asked = fetching_, answer = std::move(answer)](const Outcome&) {
        if (!asked.stop_requested()) answer(*fetched);
      });
}

}  // namespace cairn::ui
