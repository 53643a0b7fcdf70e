#include "core/steps/edit_runner.hpp"

#include <utility>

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

}  // namespace

Layers EditRunner::run(Layers source, std::span<const Edit> edits, const Rect& wanted,
                       std::span<const Plane> into) const {
  std::vector<HeldPlane>& channels = source.channels;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    const Rect area = wanted.grown(reach(edits.subspan(i + 1))).clipped(image);
    const auto destination = [&](std::size_t channel) {
      return i + 1 == edits.size() && !into.empty() ? into[channel] : Plane{};
    };
    if (const auto* spec = std::get_if<Morph>(&edits[i])) {
      const FootprintPlan plan = plan_footprint(spec->footprint, spec->radius);
      for (std::size_t c = 0; c < channels.size(); ++c) {
        channels[c] = morph({*spec, plan, channels[c].plane, source.alpha.plane}, area, destination(c));
      }
    } else if (channels.size() == 3) {
      const HeldPlane grey = target(area, channels[0].plane.type, destination(0));
      processor.run(GreyStep{channels[0].plane, channels[1].plane, channels[2].plane, grey.plane}, stop);
      channels = {grey};
    }
  }
  return source;
}

HeldPlane EditRunner::morph(const Channel& channel, const Rect& wanted, const Plane& into) const {
  const MorphOp op = channel.morph.op;
  const bool subtracts = op == MorphOp::gradient || op == MorphOp::tophat || op == MorphOp::blackhat;
  const bool combines = subtracts || masked;
  const Plane direct = combines ? Plane{} : into;
  const HeldPlane original{channel.original};

  const auto once = [&](Extreme which) { return extreme(channel, original, which, wanted, direct); };
  const auto twice = [&](Extreme first, Extreme second) {
    const Rect between = wanted.grown(channel.morph.radius).clipped(image);
    return extreme(channel, extreme(channel, original, first, between, {}), second, wanted, direct);
  };

  HeldPlane value = op == MorphOp::erode                               ? once(Extreme::min)
                    : op == MorphOp::dilate || op == MorphOp::gradient ? once(Extreme::max)
                    : op == MorphOp::open || op == MorphOp::tophat     ? twice(Extreme::min, Extreme::max)
                                                                       : twice(Extreme::max, Extreme::min);
  if (!combines) return value;

  const HeldPlane eroded = op == MorphOp::gradient ? once(Extreme::min) : HeldPlane{};
  HeldPlane result = into ? target(wanted, into.type, into) : value;
  DifferenceStep step{value.plane, eroded.plane, {}, {}, result.plane};
  if (op == MorphOp::blackhat) step.subtract = channel.original;
  if (op == MorphOp::tophat) step.subtract = std::exchange(step.value, channel.original);
  if (masked) {
    step.original = channel.original;
    step.alpha = channel.alpha;
  }
  processor.run(step, stop);
  return result;
}

HeldPlane EditRunner::extreme(const Channel& channel, HeldPlane source, Extreme which, const Rect& wanted,
                              const Plane& into) const {
  const FootprintPlan& plan = channel.plan;
  const SampleType type = source.plane.type;
  if (masked) {
    HeldPlane hidden = pool.acquire(wanted.grown(channel.morph.radius).clipped(image), type);
    processor.run(
        DifferenceStep{source.plane, {}, channel.original, channel.alpha, hidden.plane, true, which}, stop);
    source = std::move(hidden);
  }
  if (plan.passes.empty()) return box(source.plane, plan.box, which, wanted, into);

  int remaining = 0;
  for (const std::vector<Tap>& pass : plan.passes) remaining += pass_reach(pass);
  // A square centred just outside the image still covers some of it.
  HeldPlane current = plan.box == 0
                          ? source
                          : box(source.plane, plan.box, which,
                                in_whole_vectors(wanted.grown(remaining).clipped(image.grown(plan.box))), {});
  for (const std::vector<Tap>& pass : plan.passes) {
    remaining -= pass_reach(pass);
    const bool last = &pass == &plan.passes.back();
    HeldPlane next = target(wanted.grown(remaining).clipped(image), type, last ? into : Plane{});
    const TappedPlane tips = last ? tapped(source.plane, plan.tips) : TappedPlane{};
    processor.run(GatherStep{tapped(current.plane, pass), tips, next.plane, which}, stop);
    current = std::move(next);
  }
  return current;
}

HeldPlane EditRunner::box(const Plane& source, int radius, Extreme which, const Rect& wanted,
                          const Plane& into) const {
  const Rect rows =
      wanted.grown(0, radius).clipped({wanted.x, source.area.y, wanted.width, source.area.height});
  const HeldPlane across = pool.acquire(rows, source.type);
  processor.run(RowStep{source, across.plane, which, radius}, stop);
  HeldPlane result = target(wanted, source.type, into);
  processor.run(ColumnStep{across.plane, result.plane, which, radius}, stop);
  return result;
}

HeldPlane EditRunner::target(const Rect& area, SampleType type, const Plane& into) const {
  return into ? HeldPlane{into.cropped(area)} : pool.acquire(area, type);
}

}  // namespace cairn
