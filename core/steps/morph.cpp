#include "core/steps/morph.hpp"

#include <algorithm>
#include <utility>

#include "core/ops/footprint_plan.hpp"
#include "core/steps/edit_runner.hpp"

namespace cairn {
namespace {

bool subtracts(MorphOp op) {
  return op == MorphOp::gradient || op == MorphOp::tophat || op == MorphOp::blackhat;
}

TappedPlane tapped(const Plane& plane, const std::vector<Tap>& taps) {
  return {plane, taps.data(), static_cast<int>(taps.size())};
}

/// Widened to multiples of 16 samples, which spares the GPU from masking the edges.
Rect in_whole_vectors(const Rect& area) {
  const int left = area.x & -16;
  return {left, area.y, ((area.right() + 15) & -16) - left, area.height};
}

int pass_reach(const std::vector<Tap>& taps) {
  return tap_reach(taps.data(), static_cast<int>(taps.size()));
}

/// One channel on its way through the step.
struct MorphedChannel {
  const EditRunner& runner;
  const Morph& morph;
  const FootprintPlan& plan;
  Plane original;
  Plane alpha;

  HeldPlane apply(const Rect& wanted, const Plane& into) const {
    const MorphOp op = morph.op;
    const bool combines = subtracts(op) || runner.masked;
    const Plane direct = combines ? Plane{} : into;
    const HeldPlane whole{original};

    const auto once = [&](Extreme which) { return extreme(whole, which, wanted, direct); };
    const auto twice = [&](Extreme first, Extreme second) {
      const Rect between = wanted.grown(morph.radius).clipped(runner.image);
      return extreme(extreme(whole, first, between, {}), second, wanted, direct);
    };

    HeldPlane value = op == MorphOp::erode                               ? once(Extreme::min)
                      : op == MorphOp::dilate || op == MorphOp::gradient ? once(Extreme::max)
                      : op == MorphOp::open || op == MorphOp::tophat     ? twice(Extreme::min, Extreme::max)
                                                                         : twice(Extreme::max, Extreme::min);
    if (!combines) return value;

    const HeldPlane eroded = op == MorphOp::gradient ? once(Extreme::min) : HeldPlane{};
    HeldPlane result = into ? runner.target(wanted, into.type, into) : value;
    DifferenceStep step{value.plane, eroded.plane, {}, {}, result.plane};
    if (op == MorphOp::blackhat) step.subtract = original;
    if (op == MorphOp::tophat) step.subtract = std::exchange(step.value, original);
    if (runner.masked) {
      step.original = original;
      step.alpha = alpha;
    }
    runner.run(step);
    return result;
  }

  HeldPlane extreme(HeldPlane source, Extreme which, const Rect& wanted, const Plane& into) const {
    const SampleType type = source.plane.type;
    if (runner.masked) {
      HeldPlane hidden = runner.pool.acquire(wanted.grown(morph.radius).clipped(runner.image), type);
      runner.run(DifferenceStep{source.plane, {}, original, alpha, hidden.plane, true, which});
      source = std::move(hidden);
    }
    if (plan.passes.empty()) return box(source.plane, plan.box, which, wanted, into);

    int remaining = 0;
    for (const std::vector<Tap>& pass : plan.passes) remaining += pass_reach(pass);
    // A square centred just outside the image still covers some of it.
    HeldPlane current =
        plan.box == 0
            ? source
            : box(source.plane, plan.box, which,
                  in_whole_vectors(wanted.grown(remaining).clipped(runner.image.grown(plan.box))), {});
    for (const std::vector<Tap>& pass : plan.passes) {
      remaining -= pass_reach(pass);
      const bool last = &pass == &plan.passes.back();
      HeldPlane next =
          runner.target(wanted.grown(remaining).clipped(runner.image), type, last ? into : Plane{});
      const TappedPlane tips = last ? tapped(source.plane, plan.tips) : TappedPlane{};
      runner.run(GatherStep{tapped(current.plane, pass), tips, next.plane, which});
      current = std::move(next);
    }
    return current;
  }

  HeldPlane box(const Plane& source, int radius, Extreme which, const Rect& wanted, const Plane& into) const {
    const Rect rows =
        wanted.grown(0, radius).clipped({wanted.x, source.area.y, wanted.width, source.area.height});
    const HeldPlane across = runner.pool.acquire(rows, source.type);
    runner.run(RowStep{source, across.plane, which, radius});
    HeldPlane result = runner.target(wanted, source.type, into);
    runner.run(ColumnStep{across.plane, result.plane, which, radius});
    return result;
  }
};

}  // namespace

std::vector<Morph> Morph::kinds() {
  std::vector<Morph> all;
  for (const MorphOp one : every<MorphOp>()) all.push_back({one});
  return all;
}

Effect Morph::effect(const Shape& shape) const {
  const FootprintPlan plan = plan_footprint(footprint, radius);
  const std::int64_t bytes = shape.bytes() * (op == MorphOp::erode || op == MorphOp::dilate ? 1 : 2);
  Effect all{shape, bytes * ((plan.box > 0 ? 2 : 0) + std::ssize(plan.passes)), 0, subtracts(op)};
  for (const std::vector<Tap>& taps : plan.passes) all.bytes_tapped += bytes * std::ssize(taps);
  return all;
}

int Morph::reach() const {
  return op == MorphOp::erode || op == MorphOp::dilate || op == MorphOp::gradient ? radius : 2 * radius;
}

Morph Morph::reduced(int factor) const {
  // At radius 0 the operations that subtract would flash black.
  return {op, footprint, std::max((radius + factor / 2) / factor, radius > 0 && subtracts(op) ? 1 : 0)};
}

void Morph::run(const EditWork& work) const {
  const FootprintPlan plan = plan_footprint(footprint, radius);
  std::vector<HeldPlane>& channels = work.layers.channels;
  for (std::size_t c = 0; c < channels.size(); ++c) {
    const MorphedChannel channel{work.runner, *this, plan, channels[c].plane, work.layers.alpha.plane};
    channels[c] = channel.apply(work.area, work.destination(c));
  }
}

}  // namespace cairn
