#include "core/stack/held_frames.hpp"

#include "core/prepare/cache.hpp"
#include "core/stack/levels.hpp"
#include "core/stack/plain_frames.hpp"
#include "core/stack/rejection_checks.hpp"

namespace cairn {
namespace {

/// A combination is cut into slabs of about this many bytes of frames, so that it can show its progress.
constexpr std::int64_t kSlabBytes = std::int64_t{1} << 30;

}  // namespace

HeldFrames::HeldFrames(const Catalog& batch, const Plan& plan, bool lasting)
    : store_(plan.shape), whole_samples_(batch.shape.type != SampleType::f32), lasting_(lasting) {}

std::optional<int> HeldFrames::slot_of(const FrameKey& frame) const {
  const auto found = slots_.find(frame);
  return found == slots_.end() ? std::nullopt : std::optional(found->second);
}

void HeldFrames::note(const Frame& frame, int slot, Facts facts) {
  // The pages of a file share its metadata, which may be far larger than they are.
  if (frame.path == last_path_) facts.metadata = facts_.back().metadata;
  last_path_ = frame.path;
  slots_[key_of(frame)] = slot;
  facts_.push_back(std::move(facts));
}

std::vector<Frame> HeldFrames::lacking(JobLog& log, const Plan& plan) const {
  std::vector<Frame> frames;
  std::set<FrameKey> listed;
  const std::vector<FrameReport>& entries = log.report().frames;
  const auto want = [&](const Frame& frame) {
    if (!slots_.contains(key_of(frame)) && listed.insert(key_of(frame)).second) frames.push_back(frame);
  };
  for (const Frame& frame : plan.frames) {
    if (!entries[frame.entry].reason) want(frame);
  }
  if (log.recipe().normalize == Normalize::none) return frames;
  // A reference that is not among the best still sets the level.
  Frame reference = plan.reference;
  if (std::ranges::find(plan.frames, reference.entry, &Frame::entry) == plan.frames.end())
    reference.entry = kNotReported;
  want(reference);
  return frames;
}

bool HeldFrames::use_files(JobLog& log, const Plan& plan) {
  if (!plan.as_stored) return false;
  const StageTimer timer(log, "read");
  const std::vector<Frame> frames = lacking(log, plan);
  const std::optional<std::vector<PlainFrame>> located = locate_plain_frames(log, frames);
  if (!located) return false;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const auto& [stored, metadata, guess] = (*located)[i];
    note(frames[i], store_.add(stored), {metadata, guess});
  }
  return true;
}

void HeldFrames::load(JobLog& log, Planner& preparer, const Plan& plan, Backend& backend,
                      std::int64_t memory) {
  const std::vector<Frame> frames = lacking(log, plan);
  if (frames.empty()) return;
  const StageTimer timer(log, "read");
  const std::int64_t count = std::ssize(frames);
  const std::int64_t frame_bytes = plan.shape.bytes();
  const std::int64_t free = std::max<std::int64_t>(0, memory - store_.bytes_in_memory());
  // Preparing needs room for two frames on each thread, unless the decoded frame is itself what is kept.
  const std::int64_t busy = 2 * frame_bytes * (log.resources().threads + 1);
  const bool all_fit = plan.as_stored && count * frame_bytes <= free;
  const std::int64_t decoding = all_fit ? free : std::min(busy, free / 2);
  store_.reserve(count, frame_bytes, all_fit ? memory : memory - decoding);

  // Sending each frame now hides the transfer behind the decoding, unless normalising is yet to change it.
  bool sends = log.recipe().normalize == Normalize::none && log.recipe().method != StackMethod::focus;
  const int capacity = store_.size() + static_cast<int>(count);
  std::int64_t done = 0;
  log.progress(Stage::reading, done, count);
  preparer.stream(plan, frames, backend, decoding, [&](const Frame& frame, Image& image) {
    const Traits facts = traits_of(image);
    note(frame, store_.add(std::move(image)),
         {std::make_shared<const Metadata>(facts.metadata), facts.guess});
    if (sends)
      on_combiner(backend, [&](Combiner& on) { sends = on.hold(store_, plan.area, capacity, log.stop()); });
    log.progress(Stage::reading, ++done, count);
  });
  sent_while_decoding_ = sends;
}

Combination HeldFrames::arrange(JobLog& log, const Plan& plan, Admission& records) {
  const Recipe& recipe = log.recipe();
  if (rejects(recipe.method)) check_rejection(recipe.rejection);
  Combination combination{recipe.method, {}, plan.area, recipe.rejection};
  used_.clear();
  for (const Frame& frame : plan.frames) {
    const std::optional<int> slot = slot_of(key_of(frame));
    if (log.report().frames[frame.entry].reason) continue;
    if (!slot) {
      // The same file, listed earlier, was bad.
      log.set_aside(frame.entry, {frame.path, "it cannot be read"});
    } else if (records.admit(frame, Traits{*facts_[*slot].metadata, facts_[*slot].guess})) {
      combination.frames.push_back(*slot);
      used_.push_back(frame);
    }
  }
  if (used_.empty()) return combination;
  match_levels(log, plan, combination);
  measure_noise(log, combination);
  warn_of_few_frames(log, combination);
  return combination;
}

void HeldFrames::match_levels(JobLog& log, const Plan& plan, Combination& combination) {
  const Recipe& recipe = log.recipe();
  const bool normalises = recipe.normalize != Normalize::none && recipe.method != StackMethod::focus;
  const bool weighs =
      recipe.weight == Weighting::noise && (recipe.method == StackMethod::mean || rejects(recipe.method));
  if (!normalises && !weighs) return store_.adjust({});

  const std::optional<int> planned = slot_of(key_of(plan.reference));
  if (normalises && !planned && recipe.reference) {
    log.warn("The reference cannot be read, so levels were matched to " + used_.front().path.string() + ".");
  }
  Findings& findings = log.report().findings;
  // The levels stay true only while their reference does.
  if (const FrameKey reference = key_of(planned ? plan.reference : used_.front());
      normalises && findings.reference != reference) {
    for (auto& [key, own] : findings.frames) own.levels.clear();
    if (!findings.reference || (recipe.reference && recipe.align == Alignment::none))
      findings.reference = reference;
  }
  const auto channels = static_cast<std::size_t>(store_.shape().channels);
  std::map<int, FrameFindings*> found;
  for (std::size_t i = 0; i < used_.size(); ++i)
    found[combination.frames[i]] = &findings.frames[key_of(used_[i])];
  std::vector<std::pair<int, FrameFindings*>> unmeasured;
  for (const auto& [slot, own] : found) {
    if ((normalises && own->levels.size() != 2 * channels) || (weighs && own->noise.size() != channels))
      unmeasured.emplace_back(slot, own);
  }
  if (!unmeasured.empty()) {
    const LevelMeter meter(store_, planned.value_or(combination.frames.front()));
    run_in_parallel(log, unmeasured.size(), [&](std::size_t i) {
      const auto [slot, own] = unmeasured[i];
      if (normalises && own->levels.size() != 2 * channels) own->levels = meter.levels(slot);
      if (weighs && own->noise.size() != channels) own->noise = meter.noise(slot);
    });
  }

  std::vector<Adjustment> adjustments(store_.size() * channels);
  std::vector<double> variances(used_.size());
  // Noise of less than half a step cannot be told from rounding.
  const double least_noise = weighs && whole_samples_ ? sample_step(store_, combination.frames) / 2 : 0;
  for (std::size_t i = 0; i < used_.size(); ++i) {
    const int slot = combination.frames[i];
    const FrameFindings& own = *found.at(slot);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const std::optional<Adjustment> adjustment =
          normalises ? adjustment_for(recipe.normalize, own.levels[2 * channel], own.levels[2 * channel + 1])
                     : Adjustment();
      if (!adjustment) {
        log.warn(
            "The level of " + used_[i].path.string() +
            " cannot be matched by a gain, since it or the reference's is not above zero. It was stacked "
            "as it is; an offset suits such frames.");
      }
      const Adjustment& used = adjustments[slot * channels + channel] = adjustment.value_or(Adjustment());
      const double noise =
          weighs ? (own.noise[channel] > 0 ? std::max(own.noise[channel], least_noise) : 0) * used.gain : 0;
      variances[i] += noise * noise;
    }
  }
  store_.adjust(std::move(adjustments));
  if (weighs) combination.weights = weights_for(std::move(variances));
}

void HeldFrames::measure_noise(JobLog& log, Combination& combination) {
  if (combination.method != StackMethod::robust && combination.method != StackMethod::winsor) return;
  if (const std::tuple now(store_.revision(), combination.frames, combination.area); now != noise_of_) {
    noise_ = measure_stack_noise(store_, combination, whole_samples_);
    noise_of_ = now;
  }
  combination.floors = noise_.floors;
  if (combination.method == StackMethod::winsor && noise_.under_one_step && combination.frames.size() > 3) {
    log.warn(
        "The frames' noise is under one level, where the spread of winsor collapses and good samples are "
        "rejected. The method robust allows for this.");
  }
}

void HeldFrames::on_combiner(Backend& backend, const std::function<void(Combiner&)>& work) {
  try {
    if (backend_ != &backend) {
      combiner_.reset();
      combiner_ = backend.start_combiner();
      backend_ = &backend;
    }
    work(*combiner_);
  } catch (const Error&) {
    combiner_.reset();
    backend_ = nullptr;
    throw;
  }
}

bool HeldFrames::is_on_device(Backend& backend, const Rect& area, const std::stop_token& stop) {
  bool held = false;
  if (lasting_ || sent_while_decoding_)
    on_combiner(backend,
                [&](Combiner& combiner) { held = combiner.hold(store_, area, store_.size(), stop); });
  return held;
}

void HeldFrames::combine(JobLog& log, Backend& backend, const Combination& combination, const Rect& part,
                         Combined& into) {
  const Shape shape = store_.shape();
  const std::int64_t bytes =
      byte_count(part.pixels() * shape.channels, shape.type) * std::ssize(combination.frames);
  const int most = std::max(1, part.height / (16 + 16 * combination.rejection.grow));
  const auto slabs = is_on_device(backend, combination.area, log.stop())
                         ? 1
                         : static_cast<int>(std::min<std::int64_t>(divide_up(bytes, kSlabBytes), most));
  const auto top = [&](std::int64_t slab) { return part.y + static_cast<int>(slab * part.height / slabs); };
  log.progress(Stage::stacking, 0, slabs);
  for (int done = 0; done < slabs; ++done) {
    const int slab = store_.reads_upward() ? slabs - 1 - done : done;
    on_combiner(backend, [&](Combiner& combiner) {
      combiner.combine(store_, combination, {part.x, top(slab), part.width, top(slab + 1) - top(slab)}, into,
                       log.stop());
    });
    log.progress(Stage::stacking, done + 1, slabs);
  }
  for (const int frame : combination.frames) store_.require_unchanged(frame);
}

void HeldFrames::report(JobLog& log, const Combination& combination, const Combined& whole) const {
  const auto samples = static_cast<double>(combination.area.pixels() * store_.shape().channels);
  for (std::size_t i = 0; i < used_.size(); ++i) {
    FrameReport& entry = log.report().frames[used_[i].entry];
    entry.used = true;
    if (!combination.weights.empty()) entry.weight = combination.weights[i];
    if (!whole.rejected.empty()) entry.rejected = static_cast<double>(whole.rejected[i]) / samples;
  }
}

}  // namespace cairn
