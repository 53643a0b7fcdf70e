#include "core/stack/levelling.hpp"

#include "core/stack/levels.hpp"

namespace cairn {
namespace {

/// What each frame's findings need to hold, as numbers of values.
struct Needs {
  std::size_t levels = 0;
  std::size_t noise = 0;
};

/// The slot whose level the others take. Levels that were measured against another frame are dropped.
int level_reference(const Integration& work, const HeldFrames& held, const Levelled& frames,
                    Findings& findings) {
  const std::optional<int> planned = held.slot_of(work.plan.reference);
  const Frame& first = frames.admission.frames().front();
  const StackSettings& settings = work.settings;
  if (!planned && settings.reference_named) {
    work.runtime.diagnostics.warn(
        {Concern::result,
         "The reference cannot be read, so levels were matched to " + first.path.string() + "."});
  }
  if (const FrameKey& reference = planned ? work.plan.reference : first; findings.reference != reference) {
    for (auto& [key, own] : findings.frames) own.levels.clear();
    if (!findings.reference || (settings.reference_named && !settings.aligned))
      findings.reference = reference;
  }
  return planned.value_or(frames.combination.frames.front());
}

void measure_levels_of(const Store& store, int reference, const std::map<int, FrameFindings*>& frames,
                       const Needs& needs, const Workers& workers) {
  const auto lacks = [](const std::vector<double>& values, std::size_t count) {
    return count > 0 && values.size() != count;
  };
  std::vector<std::pair<int, FrameFindings*>> unmeasured;
  std::ranges::copy_if(frames, std::back_inserter(unmeasured), [&](const auto& frame) {
    return lacks(frame.second->levels, needs.levels) || lacks(frame.second->noise, needs.noise);
  });
  if (unmeasured.empty()) return;
  const LevelMeter meter(store, reference);
  workers.in_parallel(unmeasured.size(), [&](std::size_t i) {
    const auto [slot, own] = unmeasured[i];
    if (lacks(own->levels, needs.levels)) own->levels = meter.levels(slot);
    if (lacks(own->noise, needs.noise)) own->noise = meter.noise(slot);
  });
}

void match_levels(const Integration& work, HeldFrames& held, Levelled& frames, Findings& findings) {
  const StackSettings& settings = work.settings;
  const bool normalises = settings.normalize != Normalize::none && works_by_pixel(settings.method);
  const bool weighs = settings.weight == Weighting::noise && has(settings.method, kTakesWeights);
  Store& store = held.store;
  if (!normalises && !weighs) return store.adjust({});

  const std::vector<Frame>& used = frames.admission.frames();
  const std::vector<int>& slots = frames.combination.frames;
  const auto channels = static_cast<std::size_t>(store.shape().channels);
  const int reference = normalises ? level_reference(work, held, frames, findings) : slots.front();
  std::map<int, FrameFindings*> found;
  for (std::size_t i = 0; i < used.size(); ++i) found[slots[i]] = &findings.frames[used[i]];
  measure_levels_of(store, reference, found, {normalises ? 2 * channels : 0, weighs ? channels : 0},
                    work.runtime.workers);

  std::vector<Adjustment> adjustments(store.size() * channels);
  std::vector<double> variances(used.size());
  // Noise of less than half a step cannot be told from rounding.
  const double least_noise =
      weighs && work.catalog.shape.type != SampleType::f32 ? sample_step(store, slots) / 2 : 0;
  for (std::size_t i = 0; i < used.size(); ++i) {
    const FrameFindings& own = *found.at(slots[i]);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const std::optional<Adjustment> adjustment =
          normalises
              ? adjustment_for(settings.normalize, own.levels[2 * channel], own.levels[2 * channel + 1])
              : Adjustment();
      if (!adjustment) {
        work.runtime.diagnostics.warn(
            {Concern::result,
             "The level of " + used[i].path.string() +
                 " cannot be matched by a gain, since it or the reference's is not above zero. It was "
                 "stacked as it is; an offset suits such frames.",
             used[i].path});
      }
      const float gain =
          (adjustments[slots[i] * channels + channel] = adjustment.value_or(Adjustment())).gain;
      const double noise =
          weighs && own.noise[channel] > 0 ? std::max(own.noise[channel], least_noise) * gain : 0;
      variances[i] += noise * noise;
    }
  }
  store.adjust(std::move(adjustments));
  if (weighs) frames.combination.weights = weights_for(std::move(variances));
}

}  // namespace

Levelled level(const Integration& work, HeldFrames& held, Findings& findings) {
  const Stopwatch watch(work.runtime.timings, "stack");
  Levelled frames{work.admission(), {work.settings.method, {}, work.plan.area, work.settings.rejection}};
  for (const Frame& frame : work.plan.frames) {
    if (work.catalog.is_out(frame)) continue;
    const std::optional<int> slot = held.slot_of(frame);
    // Without a slot, the same file was listed earlier and was bad.
    if (!slot)
      work.catalog.set_aside(frame.entry, {frame.path, "it cannot be read"}, work.runtime.diagnostics);
    if (slot && frames.admission.admit(frame, held.traits_of(*slot)))
      frames.combination.frames.push_back(*slot);
  }
  if (!frames.combination.frames.empty()) match_levels(work, held, frames, findings);
  return frames;
}

}  // namespace cairn
