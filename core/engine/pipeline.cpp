#include "core/engine/pipeline.hpp"

#include <utility>

#include "core/align/common_area.hpp"
#include "core/analysis/ground.hpp"
#include "core/analysis/local_alignment.hpp"
#include "core/analysis/ranking.hpp"
#include "core/analysis/reference_choice.hpp"
#include "core/analysis/selection.hpp"
#include "core/catalog/header.hpp"
#include "core/compose/comet_track.hpp"
#include "core/engine/result_check.hpp"
#include "core/engine/suggestions.hpp"
#include "core/ops/host_planes.hpp"
#include "core/recipe/compatibility.hpp"
#include "core/runtime/cost.hpp"
#include "core/stack/integrate.hpp"
#include "core/stack/rejection_checks.hpp"

namespace cairn {
namespace {

/// Of a longer video, only the frames that are kept are aligned.
constexpr std::size_t kMostAlignedAnyway = 200;

/// A reference that Cairn chose stays when it is unticked, but not when frames of another size take over.
bool has_another_size(const Frame& reference) {
  if (reference.entry != kUnlisted) return false;
  const SharedHeader file = read_header(reference.path);
  return file->series == 1 && !file->shapes.empty() &&
         file->shapes.front().pixels() != reference.shape.pixels();
}

}  // namespace

Integrated Pipeline::stack(std::size_t stack, const Wishes& wishes) {
  make_room(stack, wishes);
  const Plan& planned = plan(stack);
  const StackSettings settings{recipe.method,
                               recipe.rejection,
                               recipe.normalize,
                               recipe.weight,
                               aligns(),
                               recipe.reference.has_value(),
                               needs_composing(recipe, planned, findings())};
  const Integration work{runtime, catalog(), loader(), planned, settings, wishes, retained_.guessed_scale};
  if (rejects(recipe.method)) check_rejection(recipe.rejection);

  HeldFrames passing(planned.shape, false);
  HeldFrames& held = stack == 0 && hold_for_later(work) ? *retained_.frames : passing;
  const auto from_held = [&] {
    Levelled frames = level(work, held, retained_.findings);
    const Composition composition{recipe, work, held, frames, retained_.findings};
    if (stack == 0 && !frames.combination.frames.empty()) suggest_for_the_sky(composition);
    if (!settings.composed) return integrate(work, held, std::move(frames));
    held.store.set_room(work.loader.left_of(work.budget_for_frames(true)).bytes);
    return compose(composition, held.lasting() ? &retained_.unretouched : nullptr);
  };
  Integrated result = held.lasting() || hold(work, held) ? from_held() : integrate_while_decoding(work);

  const std::vector<float>& weights = result.combination.weights;
  for (std::size_t i = 0; i < result.frames.size(); ++i) {
    FrameReport& figures = used[result.frames[i].entry];
    if (!result.rejected.empty()) figures.rejected = result.rejected[i];
    if (!weights.empty()) figures.weight = weights[i];
  }
  for (const auto& [entry, reason] : result.left_out) used[entry].reason = reason;
  if (stack == 0 && aligns() && catalog().result_axes.times > 1) {
    runtime.diagnostics.warn(
        {Concern::result,
         "The slices were aligned within each time point, so drift over time stays. To remove it, "
         "align the frames without combining them, and project the file that this gives."});
  }
  if (stack == 0) check_result(recipe, findings(), work, held, result, retained_.lasting);
  if (!held.lasting()) {
    result.combination = {};
    // A later stack's frames take their place.
    retained_.cache->forget_developed();
  }
  return result;
}

/// Before any frame is measured, so that each is decoded once, and a want of disk space is told at once.
void Pipeline::make_room(std::size_t stack, const Wishes& wishes) {
  const std::vector<Frame>& frames = sort_frames().stacks[stack];
  calibrate();
  const bool will_hold = about(recipe.method).integrator == Integrator::tiles ||
                         about(recipe.method).integrator == Integrator::composed || bends(recipe.align) ||
                         recipe.drizzle != 0 ||
                         (works_by_pixel(recipe.method) && recipe.normalize != Normalize::none);
  if (!(aligns() || measures()) || !(will_hold || retained_.lasting) || retained_.plans.contains(stack) ||
      retained_.frames)
    return;
  try {
    loader_->make_room(frames, static_cast<std::int64_t>(count_best(frames.size(), whole_frames_kept())),
                       budget_for_frames(runtime.budget, catalog_->shape, retained_.lasting, wishes.map));
  } catch (const NoScratchSpace&) {
    if (will_hold) throw;
  }
}

const Plan& Pipeline::plan(std::size_t stack, bool alone) {
  sort_frames();
  calibrate();
  Plan& planned = select(stack);
  // Who chose the crop is in no stage's key, so each run works it out again.
  if (planned.area.empty() || ((stack == 0 || alone) && aligns() && recipe.crop != Crop::none)) {
    // The pages of one result share their size.
    std::vector<Frame> all;
    for (std::size_t other = 0; other < catalog_->stacks.size(); ++other)
      if (!alone || other == stack) std::ranges::copy(select(other).frames, std::back_inserter(all));
    const bool asked_for = !recipe.scene || recipe.set_by_user.contains(Setting::crop);
    const Rect area = cropped_area(all, asked_for, runtime.diagnostics, runtime.stop());
    for (auto& [place, one] : retained_.plans) one.area = area;
  }
  return planned;
}

std::vector<InputFile> Pipeline::list_files() {
  catalog_ = std::make_shared<Catalog>(recipe.skip_bad);
  loader_.emplace(runtime, *catalog_, *retained_.cache, recipe.debayer);
  return catalog_->list(recipe, runtime);
}

const Catalog& Pipeline::sort_frames() {
  if (catalog_) return *catalog_;
  check_settings(recipe);
  if (retained_.catalog) {
    loader_.emplace(runtime, *(catalog_ = retained_.catalog), *retained_.cache, recipe.debayer);
  } else {
    std::vector<InputFile> files = list_files();
    catalog_->sort_into_stacks(std::move(files), recipe, runtime.diagnostics);
    const Frame leader =
        recipe.reference ? catalog_->find(*recipe.reference) : catalog_->stacks.front().front();
    check_reference(leader, recipe.debayer);
    if (recipe.align == Alignment::comet) check_times(catalog_->stacks.front());
    retained_.keep(catalog_, open_frame(leader)->info().metadata, recipe);
  }
  retained_.cache->shelf.set_limit(runtime.budget.for_cache(catalog_->shape).bytes);
  loader_->leader = retained_.leader;
  loader_->ignores_borders = recipe.ignore_borders;
  repeat_warnings(PipelineStage::select);
  return *catalog_;
}

Plan& Pipeline::select(std::size_t stack) {
  const std::vector<Frame>& frames = catalog_->stacks[stack];
  Findings& found = retained_.findings;
  const Survey survey{
      runtime, *catalog_, *loader_, found, for_whole_frames(recipe.align), recipe.align == Alignment::local};
  if (const auto known = retained_.plans.find(stack); known != retained_.plans.end()) {
    if (wants_quality) survey.measure(frames);
    return known->second;
  }

  if (!recipe.reference && found.reference && has_another_size(catalog_->find(*found.reference)))
    forget_from(PipelineStage::align, found);
  std::optional<Frame> reference;
  if (const auto& key = recipe.reference ? recipe.reference : found.reference)
    reference = reference_in(frames, *key, *catalog_);
  if (aligns() && whole_frames_kept() < 100 && frames.size() > kMostAlignedAnyway) {
    reference = survey.align_the_best(frames, reference, recipe.keep_best);
    if (recipe.measure_quality) survey.align(frames, reference);
  } else if (aligns()) {
    reference = survey.align(frames, reference);
  }
  if (measures()) survey.measure(frames);
  retained_.half_chosen = true;
  Plan plan{keep_usable(frames, found, whole_frames_kept(), aligns(), *catalog_, runtime.diagnostics),
            {},
            catalog_->shape};
  retained_.cache->keep_only(plan.frames);

  plan.reference = reference.value_or(plan.frames.front());
  if (aligns()) plan.reference.movement = movement_of(plan.reference, found);
  if (aligns() && plan.reference.entry == kUnlisted &&
      differ_in_filter(plan.reference.path, plan.frames.front().path)) {
    const auto earlier = std::ranges::find(plan.frames, found.level_reference.value_or(FrameKey()),
                                           [](const FrameKey& key) { return key; });
    plan.grid =
        std::exchange(plan.reference, earlier != plan.frames.end() ? *earlier : best_of(plan.frames, found));
  }
  if (recipe.align == Alignment::local) align_locally(survey, recipe.keep_best, plan);
  if (recipe.align == Alignment::nightscape) mask_the_ground(survey, recipe, plan);
  // The pages of one result share their type.
  const bool warps =
      (aligns() && catalog_->stacks.size() > 1) ||
      std::ranges::any_of(plan.frames, [](const Frame& frame) { return warp_of(frame).has_value(); });
  plan.as_stored = !warps && recipe.calibration.empty();
  if (!plan.as_stored) plan.shape.type = SampleType::f32;
  if (!aligns() || recipe.crop == Crop::none) plan.area = bounds(plan.shape);
  if (warps) {
    std::vector<Transform> movements(plan.frames.size());
    std::ranges::transform(plan.frames, movements.begin(),
                           [](const Frame& frame) { return frame.movement.value_or(Transform()); });
    const Rect size = bounds(plan.shape);
    plan.covered = align::well_covered_area(std::move(movements), size.width, size.height, runtime.stop());
  }
  retained_.half_chosen = false;
  return retained_.plans[stack] = std::move(plan);
}

/// False if nothing is retained, or there is no room. A method that can do without held frames then does.
bool Pipeline::hold_for_later(const Integration& work) {
  if (!retained_.lasting) return false;
  if (!retained_.frames || !retained_.frames->bends_as(work.plan))
    retained_.frames = std::make_unique<HeldFrames>(work.plan.shape, true);
  try {
    return hold(work, *retained_.frames);
  } catch (const NoScratchSpace&) {
    retained_.frames.reset();
    return false;
  }
}

void Pipeline::save(const Output& output, const SaveOptions& options, const Axes& axes, Finisher& finisher,
                    const FrameSource& page) {
  runtime.timings.try_emplace("save");
  const Axes kept = saved_axes(output, axes);
  finisher.open(axes, page);
  std::shared_ptr<const Image> first = finisher.finish(std::max(output.page - 1, 0));
  // The writer pulls each page, and the time that making it takes is not the writer's.
  std::optional<Stopwatch> watch(std::in_place, runtime.timings, "save");
  const auto finished = [&](std::int64_t index) {
    watch.reset();
    auto image = index == 0 ? std::exchange(first, nullptr) : finisher.finish(index);
    const std::int64_t total = std::max(pages_to_save, kept.frames());
    runtime.progress(Stage::saving, std::min(pages_saved_++, total), total);
    watch.emplace(runtime.timings, "save");
    return image;
  };
  save_frames(output.path, kept, finished, options, runtime.diagnostics.warner(Concern::result),
              runtime.stop());
  saved.push_back(output.path);
}

void Pipeline::choose_device(std::size_t stacks, std::span<const Edit> edits) {
  std::int64_t frames = 0;
  for (std::size_t i = 0; i < stacks; ++i) frames += std::ssize(sort_frames().stacks[i]);
  Shape shape = catalog_->shape;
  if (aligns() || recipe.normalize != Normalize::none || !recipe.calibration.empty())
    shape.type = SampleType::f32;
  const Shape result{shape.width, shape.height, shape.channels, std::max(shape.type, SampleType::u16)};
  const auto pages = static_cast<std::int64_t>(stacks);
  const int threads = runtime.workers.threads;
  const double each_stack = cpu_method_seconds(recipe.method, shape, divide_up(frames, pages), threads) +
                            cpu_edit_seconds(result, edits, threads);
  runtime.device.choose(
      static_cast<double>(pages) * each_stack +
          (aligns() || !recipe.calibration.empty() ? cpu_prepare_seconds(shape, frames, threads) : 0),
      gpu_seconds(frames * catalog_->shape.bytes() + 3 * pages * result.bytes()), runtime.timings);
}

void Pipeline::repeat_warnings(PipelineStage last) {
  for (const Diagnostic& one : retained_.said) {
    if (stage_of(one.concern) <= last) runtime.diagnostics.warn(one);
  }
}

void Pipeline::write(Report& report) const {
  report = {runtime.device.used, runtime.device.why_no_gpu, {}, runtime.timings, {}, saved,
            retained_.findings};
  for (const Diagnostic& one : runtime.diagnostics.all()) report.warnings.push_back(one.message());
  if (!catalog_) return;
  for (const Catalog::Entry& entry : catalog_->entries())
    report.frames.push_back({entry.path, entry.numbered_page(), false, entry.reason});
  for (const auto& [entry, figures] : used) {
    FrameReport& frame = report.frames[entry];
    if (figures.reason) frame.reason = figures.reason;
    std::tie(frame.used, frame.rejected, frame.weight) =
        std::tuple(!frame.reason, figures.rejected, figures.weight);
  }
  if (!aligns() && !measures()) return;
  for (const std::vector<Frame>& frames : catalog_->stacks) {
    auto quality = qualities_of(frames, findings());
    for (std::size_t i = 0; i < frames.size(); ++i) {
      FrameReport& frame = report.frames[frames[i].entry];
      const auto found = findings().frames.find(frames[i]);
      frame.quality = quality[i];
      if (aligns() && found != findings().frames.end() && found->second.transform)
        frame.transform = movement_of(frames[i], findings()).value_or(Transform());
    }
  }
}

void Pipeline::run(const Recipe& recipe, const JobContext& context, Report& report, Retained& retained,
                   const std::function<void(Pipeline&)>& work) {
  Pipeline pipeline(recipe, context, retained);
  pipeline.runtime.timings = std::exchange(retained.seconds_before, {});
  try {
    const Stopwatch watch(pipeline.runtime.timings, "total");
    work(pipeline);
  } catch (...) {
    pipeline.write(report);
    throw;
  }
  pipeline.write(report);
}

void run_once(const Recipe& recipe, const JobContext& context, Report& report,
              const std::function<void(Pipeline&)>& work) {
  Retained retained;
  retained.outdate(recipe);
  Pipeline::run(recipe, context, report, retained, work);
}

Image stack_once(const Recipe& recipe, const JobContext& context, Report& report,
                 const std::function<StackDepth(const Admission&)>& depth) {
  Image image;
  run_once(recipe, context, report, [&](Pipeline& pipeline) {
    pipeline.choose_device(1, {});
    image = pipeline.stack(0, {depth}).image;
  });
  return image;
}

}  // namespace cairn
