// How a Session keeps its result up to date.

#include <algorithm>

#include "ui/names.hpp"
#include "ui/session.hpp"

namespace cairn::ui {
namespace {

constexpr auto kStackTopic = "stack";

}  // namespace

void Session::want_rejected(bool wanted) {
  request_.wants_rejected = wanted;
  const bool has_one = result_.state == Source::State::ready && result_.rejected;
  if (wanted && rejects(settings().method) && !has_one) outdate(Prepared::useful);
}

void Session::want_quality(bool wanted) {
  if (std::exchange(quality_wanted_, wanted) != wanted && wanted) outdate(Prepared::useful);
}

void Session::restack() {
  outdate(Prepared::useless);
}

void Session::cancel() {
  jobs_.cancel_all();
  if (result_.state == Source::State::working) end_without_result({.cancelled = true, .error = {}});
}

void Session::outdate(Prepared prepared) {
  ++revision_;
  stack_wanted_ = frames_.has_ticked_light();
  if (prepared == Prepared::useful && stack_wanted_) {
    live_.stop_soon();
  } else {
    showable_from_ = revision_;
    live_.stop();
  }
  if (stack_wanted_) {
    result_.state = Source::State::working;
  } else {
    result_ = {};
  }
  if (frames_.rowCount() == 0) live_.release();
  emit result_changed();
  start_stack_when_possible();
}

void Session::start_stack_when_possible() {
  const auto device = monitor_.choice();
  if (!stack_wanted_ || scanner_.scanning() || !device || looking_ || live_.running()) return;
  // Their headers may have shown that they are all darks.
  if (!frames_.has_ticked_light()) return outdate(Prepared::useless);
  if (state_.look_wanted) return look_at_frames(*device);
  stack_wanted_ = false;
  Recipe order = recipe();
  order.measure_quality = quality_wanted_;
  LiveRequest request = request_;
  if (result_.image) {
    const Rect whole{0, 0, static_cast<int>(result_.image->width()),
                     static_cast<int>(result_.image->height())};
    request.visible = request.visible.grown(reach(settings().edits)).clipped(whole);
  } else {
    request.visible = {};
  }
  running_revision_ = revision_;
  live_.start(std::move(order), state_.stored_findings, *device, request,
              [this](const Outcome& outcome, const Report& report, double seconds, const Source& stacked) {
                if (running_revision_ == revision_) return finish_stack(outcome, report, seconds, stacked);
                stack_warnings_.insert(report.warnings.begin(), report.warnings.end());
                if (outcome.succeeded()) show_interim(stacked.image, stacked.rejected);
                start_stack_when_possible();
              });
}

void Session::look_at_frames(const DeviceChoice& device) {
  struct Look {
    Recipe recipe;
    SceneReading reading = {};
    std::vector<Input> set_aside = {};
  };
  frames_.take_back_set_aside();
  report_calibration();
  state_.lights_looked_at = frames_.count(Role::light);
  const auto look = std::make_shared<Look>(Look{recipe()});
  looking_ = jobs_.run(
      tr("Looking at the frames"), device,
      [look, settled = state_.scene_settled](const JobContext& context, Report&) {
        Recipe& batch = look->recipe;
        look->reading = recognise_scene(batch, context);
        if (!settled) batch.scene = look->reading.scene;
        set_aside(batch, screen_frames(batch, context));
        // With nothing left, the stack's own error says more.
        if (std::ranges::none_of(batch.inputs, &Input::ticked)) return;
        std::ranges::copy_if(batch.inputs, std::back_inserter(look->set_aside),
                             [](const Input& input) { return !input.set_aside.empty(); });
      },
      [this, look](const Outcome& outcome, const Report&, double) {
        const bool dropped = std::exchange(looking_, std::nullopt)->stop_requested();
        if (!dropped && !outcome.succeeded()) return end_without_result(outcome);
        if (!dropped) {
          // A recipe that was saved meanwhile lacks what Cairn chooses here.
          state_.id = ++last_id_;
          state_.look_wanted = false;
          state_.reading = look->reading;
          if (!state_.scene_settled) apply_scene(state_.settings, look->reading.scene, look->reading);
          frames_.set_aside(look->set_aside);
          emit state_changed();
        }
        start_stack_when_possible();
      });
}

void Session::report_calibration() {
  // Their rows are out of sight, behind the lights.
  QStringList groups;
  for (const Role group : std::span(kRoles).subspan(1)) {
    const int count = frames_.count(group);
    if (count > 0) groups << tr("%1 into %2").arg(count_frames(count), word(group).name);
  }
  if (groups.isEmpty()) return;
  log_.add(Severity::note, tr("Sorted %1").arg(groups.join(", ")), "calibration");
  for (int row = 0; row < frames_.rowCount(); ++row) {
    const Row& frame = frames_.at(row);
    if (frame.is_light() || frame.problem.isEmpty()) continue;
    log_.add(Severity::warning,
             tr("%1 was set aside: %2.").arg(display_text(frame.id.path.string()), frame.problem));
  }
}

void Session::show_interim(const std::shared_ptr<const Image>& image,
                           const std::shared_ptr<const Image>& rejected) {
  if (result_.state != Source::State::working || running_revision_ < showable_from_ || !result_.image) return;
  result_.image = image;
  result_.rejected = rejected;
  emit result_changed();
}

void Session::end_without_result(const Outcome& outcome) {
  showable_from_ = ++revision_;
  stack_wanted_ = false;
  if (outcome.cancelled) {
    result_ = {Source::State::cancelled};
    log_.add(Severity::note, tr("Stacking was cancelled"), kStackTopic);
  } else {
    result_ = {.state = Source::State::failed, .error = outcome.error};
    log_.add(Severity::error, outcome.error, kStackTopic);
  }
  emit result_changed();
}

void Session::finish_stack(const Outcome& outcome, const Report& report, double seconds,
                           const Source& stacked) {
  frames_.mark(report.frames);
  std::set<std::string> warnings(report.warnings.begin(), report.warnings.end());
  if (!outcome.succeeded()) {
    stack_warnings_.merge(warnings);
    return end_without_result(outcome);
  }
  const QString& device_failure = monitor_.status().failure;
  for (const std::string& earlier : std::exchange(stack_warnings_, warnings)) {
    if (!warnings.contains(earlier) && display_text(earlier) != device_failure)
      log_.retire(display_text(earlier));
  }
  if (std::ssize(warnings) <= JobRunner::kMostWarnings) log_.retire(JobRunner::more_warnings());
  // A file that was bad may have been mended.
  scanner_.read_missing_headers();
  if (settings().align != Alignment::none) frames_.mark_reference(stacked.findings->findings.reference);
  result_ = stacked;
  findings_ = stacked.findings;
  stage_seconds_ = report.seconds;
  const auto used = std::ranges::count_if(report.frames, &FrameReport::used);
  log_.add(Severity::note,
           tr("Stacked %1 on %2 in %3")
               .arg(count_frames(used), describe_device(report.device), describe_seconds(seconds)),
           kStackTopic);
  emit result_changed();
}

}  // namespace cairn::ui
