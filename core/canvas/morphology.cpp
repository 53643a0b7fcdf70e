#include "core/canvas/morphology.hpp"

#include <algorithm>
#include <utility>

#include "core/ops/footprint_plan.hpp"

namespace cairn {
namespace {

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

HeldPlane box(const PassWork& work, const Plane& source, int radius, Extreme which, const Rect& wanted,
              const Plane& into) {
  const Rect rows =
      wanted.grown(0, radius).clipped({wanted.x, source.area.y, wanted.width, source.area.height});
  const HeldPlane across = work.pool.acquire(rows, source.type);
  work.run(RowStep{source, across.plane, which, radius});
  HeldPlane result = work.target(wanted, source.type, into);
  work.run(ColumnStep{across.plane, result.plane, which, radius});
  return result;
}

/// One channel on its way through the step.
struct MorphedChannel {
  const PassWork& work;
  MorphOp op;
  int radius;
  const FootprintPlan& plan;
  Plane original;
  Plane alpha;

  HeldPlane apply(const Rect& wanted, const Plane& into) const {
    const bool combines = subtracts(op) || work.masked;
    const Plane direct = combines ? Plane{} : into;
    const HeldPlane whole{original};

    const auto once = [&](Extreme which) { return extreme(whole, which, wanted, direct); };
    const auto twice = [&](Extreme first, Extreme second) {
      const Rect between = wanted.grown(radius).clipped(work.image);
      return extreme(extreme(whole, first, between, {}), second, wanted, direct);
    };

    HeldPlane value = op == MorphOp::erode                               ? once(Extreme::min)
                      : op == MorphOp::dilate || op == MorphOp::gradient ? once(Extreme::max)
                      : op == MorphOp::open || op == MorphOp::tophat     ? twice(Extreme::min, Extreme::max)
                                                                         : twice(Extreme::max, Extreme::min);
    if (!combines) return value;

    const HeldPlane eroded = op == MorphOp::gradient ? once(Extreme::min) : HeldPlane{};
    HeldPlane result = into ? work.target(wanted, into.type, into) : value;
    DifferenceStep step{value.plane, eroded.plane, {}, {}, result.plane};
    if (op == MorphOp::blackhat) step.subtract = original;
    if (op == MorphOp::tophat) step.subtract = std::exchange(step.value, original);
    if (work.masked) {
      step.original = original;
      step.alpha = alpha;
    }
    work.run(step);
    return result;
  }

  HeldPlane extreme(HeldPlane source, Extreme which, const Rect& wanted, const Plane& into) const {
    const SampleType type = source.plane.type;
    if (work.masked) {
      HeldPlane hidden = work.pool.acquire(wanted.grown(radius).clipped(work.image), type);
      work.run(DifferenceStep{source.plane, {}, original, alpha, hidden.plane, true, which});
      source = std::move(hidden);
    }
    if (plan.passes.empty()) return box(work, source.plane, plan.box, which, wanted, into);

    int remaining = 0;
    for (const std::vector<Tap>& pass : plan.passes) remaining += pass_reach(pass);
    // A square centred just outside the image still covers some of it.
    HeldPlane current =
        plan.box == 0
            ? source
            : box(work, source.plane, plan.box, which,
                  in_whole_vectors(wanted.grown(remaining).clipped(work.image.grown(plan.box))), {});
    for (const std::vector<Tap>& pass : plan.passes) {
      remaining -= pass_reach(pass);
      const bool last = &pass == &plan.passes.back();
      HeldPlane next = work.target(wanted.grown(remaining).clipped(work.image), type, last ? into : Plane{});
      const TappedPlane tips = last ? tapped(source.plane, plan.tips) : TappedPlane{};
      work.run(GatherStep{tapped(current.plane, pass), tips, next.plane, which});
      current = std::move(next);
    }
    return current;
  }
};

}  // namespace

int reduced_radius(MorphOp op, int radius, int scale) {
  // At radius 0 the operations that subtract would flash black.
  return std::max((radius + scale / 2) / scale, radius > 0 && subtracts(op) ? 1 : 0);
}

Pass morphology_pass(const Shape& shape, MorphOp op, Footprint footprint, int radius) {
  const auto run = [=](const PassWork& work) {
    const int reduced = reduced_radius(op, radius, work.scale);
    const FootprintPlan plan = plan_footprint(footprint, reduced);
    for (std::size_t c = 0; c < work.layers.channels.size(); ++c) {
      const MorphedChannel channel{work, op, reduced, plan, work.channel(c), work.layers.alpha.plane};
      work.layers.channels[c] = channel.apply(work.area, work.destination(c));
    }
  };
  const auto reads = [=](const Rect& area, int scale) {
    return area.grown(depth_of(op) * reduced_radius(op, radius, scale));
  };
  return {run, reads, shape};
}

HeldPlane local_minimum(const PassWork& work, const Plane& source, int radius) {
  const FootprintPlan plan = plan_footprint(Footprint::square, radius);
  return MorphedChannel{work, MorphOp::erode, radius, plan, source, {}}.extreme({source}, Extreme::min,
                                                                                work.area, {});
}

}  // namespace cairn
