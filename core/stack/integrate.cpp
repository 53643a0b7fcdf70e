#include "core/stack/integrate.hpp"

#include <algorithm>
#include <numeric>

#include "core/ops/host_planes.hpp"
#include "core/runtime/cost.hpp"
#include "core/stack/focus.hpp"
#include "core/stack/held_frames.hpp"

namespace cairn {
namespace {

/// Finding a page in its file walks all pages before it, which many small stacks would do again and again.
constexpr std::size_t kMostStacksInPlace = 4;
/// Extremes are taken over this many frames at a time.
constexpr std::int64_t kMostFramesInGroup = 8;

class StackMaker {
 public:
  StackMaker(JobLog& log, const Catalog& batch, Planner& preparer, const Plan& plan,
             const StackWishes& wishes)
      : log_(log),
        batch_(batch),
        preparer_(preparer),
        plan_(plan),
        wishes_(wishes),
        method_(log.recipe().method) {}

  Integrated make() {
    preparer_.reader().calibrate(batch_);  // Before the stack takes its memory.
    if (method_ == StackMethod::focus) return on_device(&StackMaker::merge_focus);
    const bool in_place = batch_.stacks.size() <= kMostStacksInPlace ||
                          std::ssize(plan_.frames) * plan_.shape.bytes() > budget();
    if (!(in_place && held_.use_files(log_, plan_)) && takes_frames_as_they_are()) {
      const bool adds = method_ == StackMethod::mean || method_ == StackMethod::sum;
      const bool picks = method_ == StackMethod::min || method_ == StackMethod::max;
      if (adds && totals_bytes() + plan_.shape.bytes() <= budget()) return on_device(&StackMaker::add_up);
      if (picks && frames_in_group() >= 2) return on_device(&StackMaker::pick_extremes);
    }
    return on_device(&StackMaker::combine_held);
  }

 private:
  std::int64_t budget() const { return log_.resources().memory; }
  std::int64_t totals_bytes() const {
    return plan_.shape.samples() * (plan_.shape.type == SampleType::f32 ? 16 : 8);
  }
  /// Half of the budget is for decoding, and one frame's room for the group's result.
  std::int64_t frames_in_group() const {
    return std::min(kMostFramesInGroup, budget() / 2 / plan_.shape.bytes() - 1);
  }

  bool takes_frames_as_they_are() const {
    const Recipe& recipe = log_.recipe();
    return recipe.normalize == Normalize::none && plan_.area == bounds(plan_.shape) &&
           (recipe.weight == Weighting::none || method_ != StackMethod::mean);
  }

  Integrated on_device(Integrated (StackMaker::*way)(Backend&)) {
    Integrated stacked;
    log_.on_device([&](Backend& backend) { stacked = (this->*way)(backend); });
    return stacked;
  }

  StackResult result_of(const Admission& records) const {
    return {log_, batch_, plan_, records, wishes_.depth, wishes_.guessed_scale};
  }

  bool admit(Admission& records, const Frame& frame, const Image& image) {
    if (!records.admit(frame, image)) return false;
    log_.report().frames[frame.entry].used = true;
    log_.progress(Stage::stacking, records.frames(), std::ssize(plan_.frames));
    return true;
  }

  Integrated add_up(Backend& backend) {
    const StageTimer timer(log_, "stack");
    const auto stacker = backend.start_stack(plan_.shape, std::ssize(plan_.frames));
    Admission records(log_, plan_.reference);
    preparer_.stream(plan_, plan_.frames, backend, budget() - totals_bytes(),
                     [&](const Frame& frame, const Image& image) {
                       if (admit(records, frame, image)) stacker->add(image);
                     });
    const StackResult result = result_of(records);
    Image image = result.blank();
    result.warn_of(stacker->finish(method_, result.change().rescale, image));
    return {std::move(image)};
  }

  /// The extreme of a group of frames takes the first place in the next group.
  Integrated pick_extremes(Backend& backend) {
    const StageTimer timer(log_, "stack");
    const auto combiner = backend.start_combiner();
    const auto empty_group = [&] {
      auto store = std::make_unique<Store>(plan_.shape);
      store->reserve(0, plan_.shape.bytes(), std::numeric_limits<std::int64_t>::max());
      return store;
    };
    auto group = empty_group();
    const auto combine_group = [&](const Rescale& rescale, Image& image) {
      Combination combination{method_, std::vector<int>(group->size()), plan_.area};
      std::iota(combination.frames.begin(), combination.frames.end(), 0);
      combination.rescale = rescale;
      Combined into{&image};
      combiner->combine(*group, combination, plan_.area, into, log_.stop());
      return into.tally;
    };

    Admission records(log_, plan_.reference);
    preparer_.stream(plan_, plan_.frames, backend, budget() / 2, [&](const Frame& frame, Image& image) {
      if (!admit(records, frame, image)) return;
      group->add(std::move(image));
      if (group->size() < frames_in_group()) return;
      Image so_far(group->shape());
      combine_group({}, so_far);
      group = empty_group();
      group->add(std::move(so_far));
    });
    const StackResult result = result_of(records);
    Image image = result.blank();
    result.warn_of(combine_group(result.change().rescale, image));
    return {std::move(image)};
  }

  Integrated combine_held(Backend& backend) {
    const std::int64_t result_bytes =
        byte_count(plan_.area.pixels() * plan_.shape.channels, SampleType::f32) +
        (wishes_.shares ? byte_count(plan_.area.pixels(), SampleType::u16) : 0);
    // The combiner's tiles take up to an eighth.
    held_.load(log_, preparer_, plan_, backend,
               std::max(budget() / 4, budget() - budget() / 8 - result_bytes));

    const StageTimer timer(log_, "stack");
    Admission records(log_, plan_.reference);
    Combination combination = held_.arrange(log_, plan_, records);
    const StackResult result = result_of(records);
    combination.rescale = result.change().rescale;
    Integrated stacked{result.blank()};
    Combined into{&stacked.image};
    if (rejects(method_)) into.rejected.resize(combination.frames.size());
    if (rejects(method_) && wishes_.shares) {
      stacked.shares = Image({plan_.area.width, plan_.area.height, 1, SampleType::u16});
      into.shares = &stacked.shares;
    }
    held_.combine(log_, backend, combination, plan_.area, into);
    held_.report(log_, combination, into);
    result.warn_of(into.tally);
    return stacked;
  }

  Integrated merge_focus(Backend& backend) {
    const StageTimer timer(log_, "stack");
    Admission records(log_, plan_.reference);
    const FocusResult focus = focus_stack(
        log_, preparer_, plan_, backend,
        [&](const Frame& frame, const Image& image) { return admit(records, frame, image); },
        wishes_.depth_map);
    const StackResult result = result_of(records);
    return {result.converted(focus.merged),
            {},
            wishes_.depth_map ? cut_out(focus.depth_map, plan_.area) : Image(),
            focus.frames};
  }

  JobLog& log_;
  const Catalog& batch_;
  Planner& preparer_;
  const Plan& plan_;
  const StackWishes& wishes_;
  StackMethod method_;
  HeldFrames held_{batch_, plan_, false};
};

}  // namespace

Integrated make_stack(JobLog& log, const Catalog& batch, Planner& preparer, const Plan& plan,
                      const StackWishes& wishes) {
  return StackMaker(log, batch, preparer, plan, wishes).make();
}

void choose_stack_device(JobLog& log, const Catalog& batch, std::size_t stacks, std::span<const Edit> edits) {
  const Recipe& recipe = log.recipe();
  const int threads = log.resources().threads;
  std::int64_t frames = 0;
  for (std::size_t i = 0; i < stacks; ++i) frames += std::ssize(batch.stacks[i]);
  const bool warps = recipe.align != Alignment::none;
  Shape shape = batch.shape;
  if (warps || recipe.normalize != Normalize::none || !recipe.calibration.empty())
    shape.type = SampleType::f32;
  const Shape result{shape.width, shape.height, shape.channels, std::max(shape.type, SampleType::u16)};
  const auto pages = static_cast<std::int64_t>(stacks);
  const double each_stack = cpu_method_seconds(recipe.method, shape, divide_up(frames, pages), threads) +
                            cpu_edit_seconds(result, edits, threads);
  log.choose_device(
      static_cast<double>(pages) * each_stack + (warps ? cpu_warp_seconds(shape, frames, threads) : 0),
      gpu_seconds(frames * shape.bytes() * (warps ? 3 : 1) + 3 * pages * result.bytes()));
}

}  // namespace cairn
