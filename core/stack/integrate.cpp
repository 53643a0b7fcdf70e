#include "core/stack/integrate.hpp"

#include <numeric>

#include "core/ops/host_planes.hpp"
#include "core/runtime/cost.hpp"
#include "core/stack/focus.hpp"
#include "core/stack/rejection_checks.hpp"
#include "core/stack/result.hpp"

namespace cairn {
namespace {

/// Finding a page in its file walks all pages before it, which many small stacks would do again and again.
constexpr std::size_t kMostStacksInPlace = 4;

/// Whether frames can be taken as they are decoded. Levels, weights and a crop are all applied to held
/// frames.
bool can_stream(const Integration& work) {
  const StackSettings& settings = work.settings;
  const Budget& budget = work.runtime.budget;
  const Shape& shape = work.plan.shape;
  const auto uneven = [&](const Frame& frame) {
    return frame.part || needs_even_noise(settings.method, frame);
  };
  const bool as_they_are = std::ranges::none_of(work.plan.frames, uneven) &&
                           settings.normalize == Normalize::none && work.plan.area == bounds(shape) &&
                           (settings.weight == Weighting::none || !has(settings.method, kTakesWeights));
  switch (about(settings.method).integrator) {
    case Integrator::totals: return as_they_are && budget.beside_totals(shape).holds(shape.bytes());
    case Integrator::extremes: return as_they_are && budget.extremes_at_once(shape) >= 2;
    case Integrator::pyramid: return true;
    case Integrator::composed:
    case Integrator::tiles: break;
  }
  return false;
}

bool admit(const Integration& work, Admission& admission, const Frame& frame, const Image& image) {
  if (!admission.admit(frame, traits_of(image))) return false;
  work.runtime.progress(Stage::stacking, std::ssize(admission.frames()), std::ssize(work.plan.frames));
  return true;
}

Integrated add_up(const Integration& work, Backend& backend) {
  const Plan& plan = work.plan;
  const auto stacker = backend.start_stack(plan.shape, std::ssize(plan.frames));
  Admission admission = work.admission();
  work.loader.stream(plan, plan.frames, backend, work.runtime.budget.beside_totals(plan.shape),
                     [&](const Frame& frame, const Image& image) {
                       if (admit(work, admission, frame, image)) stacker->add(image);
                     });
  const ResultLayout layout(work, admission);
  Integrated result = layout.blank();
  layout.warn_of(stacker->finish(work.settings.method, layout.rescale(), result.image));
  return result;
}

/// The extreme of a group of frames takes the first place in the next group.
Integrated pick_extremes(const Integration& work, Backend& backend) {
  const Plan& plan = work.plan;
  const Budget& budget = work.runtime.budget;
  const auto combiner = backend.start_combiner();
  std::optional<Store> group;
  const auto start_group = [&] { group.emplace(plan.shape); };
  const auto add = [&](Image image) {
    group->add({std::make_shared<const Undeveloped>(
        Undeveloped::plain(std::make_shared<const Image>(std::move(image))))});
  };
  const auto combine_group = [&](const Rescale& rescale, Image& image) {
    Combination combination{work.settings.method, std::vector<int>(group->size()), plan.area};
    std::iota(combination.frames.begin(), combination.frames.end(), 0);
    combination.rescale = rescale;
    Combined into{&image};
    combiner->combine(*group, combination, plan.area, into, work.runtime.stop());
    return into.tally;
  };

  start_group();
  Admission admission = work.admission();
  work.loader.stream(plan, plan.frames, backend, budget.beside_extremes(),
                     [&](const Frame& frame, Image& image) {
                       if (!admit(work, admission, frame, image)) return;
                       add(std::move(image));
                       if (group->size() < budget.extremes_at_once(plan.shape)) return;
                       Image so_far(group->shape());
                       combine_group({}, so_far);
                       start_group();
                       add(std::move(so_far));
                     });
  const ResultLayout layout(work, admission);
  Integrated result = layout.blank();
  layout.warn_of(combine_group(layout.rescale(), result.image));
  return result;
}

Integrated merge_pyramids(const Integration& work, Backend& backend, const Admission& admission,
                          const Bracket& bracket) {
  // Stains lie at different depths, while a photograph's colours must come from one frame.
  const FocusResult focus = merge_focus(bracket, work.plan, work.loader.leader.separate_channels,
                                        work.wishes.map, backend, work.runtime);
  Integrated result = ResultLayout(work, admission).converted(focus.merged);
  result.gains = focus.gains;
  if (work.wishes.map) result.map = cut_out(focus.depth_map, work.plan.area);
  return result;
}

Integrated merge_while_decoding(const Integration& work, Backend& backend) {
  Admission admission = work.admission();
  return merge_pyramids(
      work, backend, admission,
      {work.plan.frames,
       [&](auto frames, const Budget& budget, const auto& use) {
         work.loader.stream(work.plan, frames, backend, budget, use);
       },
       [&](const Frame& frame, const Image& image) { return admit(work, admission, frame, image); },
       [](const Frame& /*frame*/, const Image& image) { return full_scale(image); }});
}

Integrated merge_held(const Integration& work, Backend& backend, const HeldFrames& held,
                      const Admission& admission) {
  const bool on_gpu = &backend != &work.runtime.device.pool.cpu();
  const std::unique_ptr<Developer> developer = on_gpu ? backend.start_developer() : nullptr;
  Image room;
  const auto part = [&](const Frame& frame, const Rect& area) -> const Image& {
    const int slot = *held.slot_of(frame);
    const bool whole = area == bounds(work.plan.shape);
    if (const Image* image = held.store.in_memory(slot); image != nullptr && whole && !image->has_alpha())
      return *image;
    const Shape shape{area.width, area.height, work.plan.shape.channels, held.store.shape().type};
    if (room.shape() != shape) {
      room = Image();
      room = Image(shape);
    }
    if (developer && whole && held.store.frame(slot).warp) {
      developer->prepare(held.store.frame(slot), room, work.runtime.stop());
    } else {
      held.read(slot, area, work.runtime.workers, room);
    }
    return room;
  };
  const auto scale_of = [&](const Frame& frame, const Image& /*image*/) {
    const Traits& traits = held.traits_of(*held.slot_of(frame));
    if (frame.shape.type != SampleType::f32) return opaque_value(frame.shape.type);
    return traits.guess ? traits.guess->value() : *traits.metadata->full_scale;
  };
  return merge_pyramids(work, backend, admission,
                        {admission.frames(),
                         {},
                         [](const Frame&, const Image&) { return true; },
                         scale_of,
                         part,
                         work.loader.cache.bytes()});
}

/// From a few frames, if all would take long on the CPU.
void show_draft(const Integration& work, Backend& backend, HeldFrames& held, const ResultLayout& layout,
                const Combination& combination) {
  constexpr double kLongSeconds = 2;
  constexpr std::size_t kFewestFrames = 3;
  constexpr std::size_t kFramesForEach = 8;
  const std::size_t all = combination.frames.size();
  const std::size_t some = std::max(kFewestFrames, all / kFramesForEach);
  const Shape shape = held.store.shape();
  const int threads = work.runtime.workers.threads;
  const double seconds =
      cpu_method_seconds(combination.method, shape, std::ssize(combination.frames), threads) +
      (work.plan.as_stored ? 0 : cpu_prepare_seconds(shape, std::ssize(combination.frames), threads));
  if (&backend != &work.runtime.device.pool.cpu() || seconds < kLongSeconds || 3 * some > all ||
      !has(combination.method, kAverages))
    return;
  Combination few = combination;
  few.frames.clear();
  few.weights.clear();
  for (std::size_t i = 0; i < some; ++i) {
    const std::size_t place = (2 * i + 1) * all / (2 * some);
    few.frames.push_back(combination.frames[place]);
    if (!combination.weights.empty()) few.weights.push_back(combination.weights[place]);
  }
  Image image = layout.blank().image;
  Combined into{&image};
  held.combine(work.runtime, backend, few, few.area, into);
  work.wishes.draft(std::move(image), static_cast<std::int64_t>(some));
}

Integrated combine_tiles(const Integration& work, Backend& backend, HeldFrames& held, Levelled& frames) {
  Runtime& runtime = work.runtime;
  Combination& combination = frames.combination;
  const Rect& area = combination.area;
  const ResultLayout layout(work, frames.admission);
  combination.rescale = layout.rescale();
  if (work.wishes.glimpse && !held.is_on_device(backend, area, runtime.stop())) {
    const auto fill = [&](const Rect& part, Image& image, Image* shares) {
      Combined into{&image, shares};
      held.combine(runtime, backend, combination, {area.x + part.x, area.y + part.y, part.width, part.height},
                   into);
    };
    const auto average = [&](std::span<const std::size_t> places, Image& image) {
      Combination some{.frames = {}, .area = area, .rescale = combination.rescale};
      for (const std::size_t place : places) some.frames.push_back(combination.frames[place]);
      Combined into{&image};
      held.combine(runtime, backend, some, area, into);
    };
    work.wishes.glimpse({layout.shape(), layout.metadata(),
                         cpu_method_seconds(combination.method, held.store.shape(),
                                            std::ssize(combination.frames), runtime.workers.threads) *
                             (work.plan.as_stored ? 1 : 2),
                         fill, area, frames.admission.frames(), average});
  }

  if (work.wishes.draft) show_draft(work, backend, held, layout, combination);

  Integrated result = layout.blank();
  Combined into{&result.image};
  if (rejects(combination.method)) into.rejected.resize(combination.frames.size());
  if (rejects(combination.method) && work.wishes.map)
    into.shares = &(result.map = Image({area.width, area.height, 1, SampleType::u16}));
  held.combine(runtime, backend, combination, area, into);
  layout.warn_of(into.tally);
  for (const std::int64_t count : into.rejected)
    result.rejected.push_back(static_cast<double>(count) / static_cast<double>(layout.shape().samples()));
  return result;
}

/// A merge in tiles asks for each frame many times. Without tiles, it saves memory to warp one frame at a
/// time.
bool hold_bracket(const Integration& work, HeldFrames& held) {
  const Plan& plan = work.plan;
  const Budget left = work.runtime.budget.less(
      bytes_to_merge(plan.shape, work.loader.leader.separate_channels, work.wishes.map));
  const bool in_tiles = !left.holds(plan.shape.bytes());
  if (!in_tiles && (plan.as_stored || !work.loader.can_hold(plan.frames, left))) return false;
  try {
    work.runtime.device.run([&](Backend& backend) { held.load(work, backend, left); });
  } catch (const NoScratchSpace&) {
    return false;
  }
  return true;
}

}  // namespace

bool hold(const Integration& work, HeldFrames& held) {
  const Plan& plan = work.plan;
  const Budget& budget = work.runtime.budget;
  const bool may_stream = !held.lasting() && !work.settings.composed;
  if (may_stream && !works_by_pixel(work.settings.method)) return hold_bracket(work, held);
  const bool in_place = held.lasting() || work.catalog.stacks.size() <= kMostStacksInPlace ||
                        !budget.holds(std::ssize(plan.frames) * plan.shape.bytes());
  if (in_place && held.use_files(work)) return true;
  // Preparing a whole frame takes several times its stored size, and tiles take none of that.
  const bool fits = !plan.as_stored && work.loader.can_hold(plan.frames, work.budget_for_frames(false));
  if (may_stream && can_stream(work) && !fits) return false;
  work.runtime.device.run(
      [&](Backend& backend) { held.load(work, backend, work.budget_for_frames(held.lasting())); });
  return true;
}

Integrated integrate(const Integration& work, HeldFrames& held, Levelled frames) {
  const Stopwatch watch(work.runtime.timings, "stack");
  Combination& combination = frames.combination;
  held.store.set_room(work.loader.left_of(work.budget_for_frames(held.lasting())).bytes);
  const StackNoise* noise = nullptr;
  if (has(combination.method, kNeedsNoise) && !combination.frames.empty()) {
    noise = &held.noise(combination, work.catalog.shape.type != SampleType::f32, work.runtime.workers);
    combination.floors = noise->floors;
  }
  warn_of_weak_rejection(combination, noise != nullptr && noise->under_one_step, work.runtime.diagnostics);
  Integrated result;
  work.runtime.device.run([&](Backend& backend) {
    result = works_by_pixel(combination.method) ? combine_tiles(work, backend, held, frames)
                                                : merge_held(work, backend, held, frames.admission);
  });
  // Frames that are read in place are looked at only now, so that most are not read twice.
  for (std::size_t i = 0; i < combination.frames.size(); ++i) {
    const int slot = combination.frames[i];
    if (held.showed_black_corner(slot) && held.has_black_borders(slot))
      frames.admission.warn_of_black_borders(frames.admission.frames()[i]);
  }
  result.combination = std::move(combination);
  result.left_out = std::move(frames.left_out);
  return result;
}

Integrated integrate_while_decoding(const Integration& work) {
  const Stopwatch watch(work.runtime.timings, "stack");
  Integrated result;
  work.runtime.device.run([&](Backend& backend) {
    switch (about(work.settings.method).integrator) {
      case Integrator::totals: result = add_up(work, backend); break;
      case Integrator::extremes: result = pick_extremes(work, backend); break;
      case Integrator::pyramid: result = merge_while_decoding(work, backend); break;
      case Integrator::composed:
      case Integrator::tiles: throw std::logic_error("this method needs held frames");
    }
  });
  return result;
}

}  // namespace cairn
