#include "ui/session/scheduler.hpp"

#include "core/ops/host_planes.hpp"
#include "ui/base/names.hpp"

namespace cairn::ui {
namespace {

constexpr auto kStackTopic = "stack";

}  // namespace

Scheduler::Scheduler(Document& document, FrameScanner& scanner, DeviceMonitor& monitor, JobRunner& jobs,
                     MessageLog& log)
    : document_(document),
      frames_(document.frames()),
      scanner_(scanner),
      monitor_(monitor),
      jobs_(jobs),
      log_(log),
      live_(jobs),
      keys_(document.keys()) {
  connect(&document, &Document::recipe_changed, this, &Scheduler::follow_recipe);
  // What was found for the work before must not shape the recipe's result.
  connect(&document, &Document::about_to_open, &live_, &LiveRunner::release);
  connect(&document, &Document::about_to_restore, this, [this] {
    if (scanner_.scanning()) scanner_.cancel_all();
  });
  connect(&scanner, &FrameScanner::finished, this, &Scheduler::start_when_possible);
  connect(&monitor, &DeviceMonitor::changed, this, &Scheduler::start_when_possible);
  connect(&live_, &LiveRunner::glimpsed, this, &Scheduler::show_interim);
  connect(&live_, &LiveRunner::drafted, this, [this](const Source& draft) {
    if (running_revision_ >= showable_from_) show_draft(draft);
  });
}

std::shared_ptr<const Findings> Scheduler::known_findings() const {
  return result_.state == Source::State::ready ? findings_ : document_.state().stored_findings;
}

void Scheduler::want_rejected(bool wanted) {
  request_.wants_rejected = wanted;
  const bool has_one = result_.state == Source::State::ready && result_.rejected;
  if (wanted && rejects(document_.settings().method) && !has_one) outdate(Prepared::useful);
}

void Scheduler::want_quality(bool wanted) {
  if (std::exchange(request_.wants_quality, wanted) != wanted && wanted) outdate(Prepared::useful);
}

void Scheduler::want_page(std::int64_t page) {
  if (std::exchange(request_.page, page) != page && result_.more_pages && !result_.series)
    outdate(Prepared::useful);
}

void Scheduler::set_watching(bool watching) {
  live_.set_growing(watching);
  if (!watching && document_.state().has_unseen) restack();
}

void Scheduler::cancel() {
  jobs_.cancel_all();
  if (result_.state == Source::State::working) end_without_result({.cancelled = true, .error = {}});
}

void Scheduler::follow_recipe(Document::Frames frames) {
  scanner_.read_missing_headers();
  const StageKeys before = std::exchange(keys_, document_.keys());
  const auto holds = [&](PipelineStage stage) { return before[stage] == keys_[stage]; };
  const bool replaced = frames >= Document::Frames::replaced;
  if (frames == Document::Frames::other_group) {
    live_.release();
    result_ = {};
    findings_ = std::make_shared<Findings>();
  }
  if (replaced && looking_) looking_->request_stop();
  const bool unrounded = !keeps_released_bits(document_.settings().edits);
  const bool same_depth = std::exchange(unrounded_, unrounded) == unrounded;
  if (frames == Document::Frames::same && holds(PipelineStage::integrate) && same_depth) return;
  outdate(!replaced && holds(PipelineStage::align) ? Prepared::useful : Prepared::useless);
}

void Scheduler::outdate(Prepared prepared) {
  ++revision_;
  stack_wanted_ = frames_.has_ticked_light();
  if (prepared == Prepared::useful && stack_wanted_) {
    live_.stop_soon();
  } else {
    showable_from_ = revision_;
    live_.stop();
  }
  result_.state = Source::State::working;
  if (!stack_wanted_) result_ = {};
  if (!result_.image) advise({});
  if (frames_.rowCount() == 0) live_.release();
  emit result_changed();
  start_when_possible();
}

void Scheduler::start_when_possible() {
  const auto device = monitor_.choice();
  if (!stack_wanted_ || scanner_.scanning() || !device || looking_ || live_.running()) return;
  // Their headers may have shown that they are all darks.
  if (!frames_.has_ticked_light()) return outdate(Prepared::useless);
  if (!result_.image && std::exchange(first_picture_for_, showable_from_) != showable_from_)
    start_first_picture();
  // Taking them in changes the recipe, which leads here again.
  if (!frames_.all_sorted() && live_.grows() && document_.take_in_the_run()) return;
  if (!frames_.all_sorted()) return start_sort(*device);
  const Document::State& state = document_.state();
  state.look_wanted || (state.has_unseen && !live_.grows()) ? start_look(*device) : start_stack(*device);
}

/// One frame stands in for a stack that will take long.
void Scheduler::start_first_picture() {
  constexpr std::int64_t kLongJobPixels = 150'000'000;
  std::vector<FrameKey> lights;
  std::int64_t pixels = 0;
  for (int row = 0; row < frames_.rowCount(); ++row) {
    const Row& frame = frames_.at(row);
    if (!frame.is_light() || !frame.used() || !frame.shape) continue;
    lights.push_back(frame.id);
    pixels += frame.shape->pixels();
  }
  if (pixels < kLongJobPixels || lights.size() < 2) return;
  const auto picture = std::make_shared<Source>();
  jobs_.look_up(
      [picture, id = lights[lights.size() / 2], series = document_.settings().series,
       debayer = document_.settings().debayer](const std::stop_token& stop) {
        const auto image = load_from_series(
            id, series, debayer, [](const std::string& /*told_later*/) {}, stop);
        *picture = Source::of(LiveResult{image, {}, {}, false, 1});
      },
      [this, picture, wanted = showable_from_](const Outcome& outcome) {
        if (outcome.succeeded() && wanted == showable_from_) show_draft(*picture);
      });
}

void Scheduler::show_draft(const Source& draft) {
  if (result_.state != Source::State::working || (result_.image && result_.draft_frames == 0)) return;
  result_ = draft;
  result_.state = Source::State::working;
  emit result_changed();
}

void Scheduler::start_sort(const DeviceChoice& device) {
  const auto groups = std::make_shared<std::vector<FrameGroup>>();
  looking_ = jobs_.run(
      tr("Sorting the frames"), device,
      [groups, lights = document_.lights_to_sort()](const JobContext& context, Report&) {
        *groups = split_into_groups(lights, Split::automatic, context);
      },
      [this, groups](const JobEnd& end) {
        if (std::exchange(looking_, std::nullopt)->stop_requested()) return start_when_possible();
        if (!end.succeeded()) return end_without_result(end);
        const int before = document_.group_count();
        document_.end_sort(*groups);
        report_calibration();
        if (document_.group_count() > before)
          log_.add(Severity::note,
                   tr("The frames make %1 groups, each with a stack of its own").arg(document_.group_count()),
                   "groups");
      });
}

void Scheduler::start_look(const DeviceChoice& device) {
  struct Look {
    Recipe batch;
    SceneReading reading = {};
    std::optional<Sitter> sitter = {};
  };
  const auto look = std::make_shared<Look>(Look{document_.begin_look()});
  looking_ = jobs_.run(
      tr("Looking at the frames"), device,
      [look, stack = live_.stack(), settled = document_.state().scene_settled, finishes = document_.finishes](
          const JobContext& context, Report&) {
        stack->look(look->batch, context, [&](SceneReading reading) {
          if (!settled) apply_scene(look->batch, reading.scene, reading);
          look->reading = std::move(reading);
        });
        look->sitter = sitter_of(look->batch, finishes ? look->batch.scene : std::nullopt, context.stop);
        std::vector<Input>& inputs = look->batch.inputs;
        // With nothing left, the stack's own error says more.
        if (std::ranges::none_of(inputs, &Input::ticked)) inputs.clear();
        std::erase_if(inputs, [](const Input& input) { return input.set_aside.empty(); });
      },
      [this, look](const JobEnd& end) {
        if (std::exchange(looking_, std::nullopt)->stop_requested()) return start_when_possible();
        end.succeeded() ? document_.end_look(look->reading, look->batch.inputs, look->sitter)
                        : end_without_result(end);
      });
}

void Scheduler::start_stack(const DeviceChoice& device) {
  stack_wanted_ = false;
  LiveRequest request = request_;
  request.visible =
      result_.image && result_.draft_frames == 0
          ? request.visible.grown(reach(document_.settings().edits)).clipped(bounds(result_.image->shape()))
          : Rect();
  running_revision_ = revision_;
  keys_ = document_.keys();
  live_.start(document_.recipe(), document_.state().stored_findings, device, request,
              [this](const JobEnd& end, const Source& stacked) {
                if (running_revision_ == revision_) return finish_stack(end, stacked);
                warnings_ += end.warnings;
                if (end.succeeded()) show_interim(stacked);
                start_when_possible();
              });
}

void Scheduler::report_calibration() {
  // Their rows are out of sight, behind the lights.
  QStringList sorted;
  for (const Role role : kCalibrationRoles) {
    if (const int count = frames_.count(role); count > 0)
      sorted << tr("%1 into %2").arg(count_frames(count), label_of(role));
  }
  if (sorted.isEmpty()) return;
  log_.add(Severity::note, tr("Sorted %1").arg(sorted.join(", ")), "calibration");
  for (int row = 0; row < frames_.rowCount(); ++row) {
    const Row& frame = frames_.at(row);
    if (frame.is_light() || frame.problem.isEmpty()) continue;
    log_.add(Severity::warning,
             tr("%1 was set aside: %2.").arg(display_text(frame.id.path.string()), frame.problem));
  }
}

void Scheduler::advise(const std::optional<Diagnostic>& fault) {
  const Advice advice = fault ? fault->advice : Advice::none;
  if (std::exchange(advice_, advice) != advice)
    emit advised(fault ? display_text(fault->text) : QString(), advice);
}

void Scheduler::show_interim(const LiveResult& interim) {
  if (result_.state != Source::State::working || running_revision_ < showable_from_ || !result_.image) return;
  result_.image = interim.image;
  result_.rejected = interim.rejected;
  result_.draft_frames = 0;
  emit result_changed();
}

void Scheduler::end_without_result(const Outcome& outcome) {
  showable_from_ = ++revision_;
  stack_wanted_ = false;
  result_ = Source::lacking(outcome);
  advise({});
  log_.add(outcome.cancelled ? Severity::note : Severity::error,
           outcome.cancelled ? tr("Stacking was cancelled") : outcome.error, kStackTopic);
  emit result_changed();
}

void Scheduler::finish_stack(const JobEnd& end, const Source& stacked) {
  frames_.mark(end.report.frames);
  if (!end.succeeded()) {
    warnings_ += end.warnings;
    return end_without_result(end);
  }
  QSet<QString> warnings = end.warnings;
  const Document::State& state = document_.state();
  Library offered = frames_.calibration();
  std::erase_if(offered, [&](const auto& files) { return state.masters.contains(files.first); });
  for (const std::string& text :
       unsuited_roles(state.name, document_.calibration_of(document_.shown_group()), offered)) {
    warnings << display_text(text);
    log_.add(Severity::warning, display_text(text));
  }
  for (const QString& earlier : std::exchange(warnings_, warnings) - warnings) log_.retire(earlier);
  // A file that was bad may have been mended.
  scanner_.read_missing_headers();
  advise(end.remediable);
  result_ = stacked;
  findings_ = stacked.findings;
  document_.remember(findings_);
  if (document_.settings().align != Alignment::none) frames_.mark_reference(findings_->reference);
  const auto used = std::ranges::count_if(end.report.frames, &FrameReport::used);
  const QString took = describe_seconds(end.seconds);
  log_.add(
      Severity::note,
      document_.is_single_image() ? tr("Opened the image in %1").arg(took)
      : stacked.series
          ? tr("Prepared %1 in %2").arg(count_frames(used), took)
          : tr("Stacked %1 on %2 in %3").arg(count_frames(used), describe_device(end.report.device), took),
      kStackTopic);
  emit result_changed();
}

}  // namespace cairn::ui
