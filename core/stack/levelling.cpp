#include "core/stack/levelling.hpp"

#include <cmath>
#include <numeric>

#include "core/stack/background_field.hpp"
#include "core/stack/highlights.hpp"
#include "core/stack/levels.hpp"
#include "core/stack/light_meter.hpp"
#include "core/stack/vetting.hpp"

namespace cairn {
namespace {

/// Whether the warp's phase changes across the frame, as it does with any turn or change of scale.
bool has_uneven_noise(const Transform& movement, const Shape& shape) {
  const Point origin = movement({0, 0});
  const auto strays = [&](double x, double y) {
    const Point moved = movement({x, y});
    return std::abs(moved.x - origin.x - x) + std::abs(moved.y - origin.y - y) > 0.1;
  };
  return strays(static_cast<double>(shape.width), 0) || strays(0, static_cast<double>(shape.height));
}

/// Takes held frames through the level stage.
class Leveller {
 public:
  Leveller(const Integration& work, HeldFrames& held, Findings& findings)
      : work_(work),
        workers_(work.runtime.workers),
        held_(held),
        findings_(findings),
        normalize_(works_by_pixel(work.settings.method) ? work.settings.normalize : Normalize::none),
        weighs_(work.settings.weight == Weighting::noise && has(work.settings.method, kTakesWeights)),
        channels_(held.store.shape().channels),
        result_{work.admission(), {work.settings.method, {}, work.plan.area, work.settings.rejection}} {}

  Levelled run() && {
    gather();
    if (!frames_.empty() && (normalises() || weighs_)) {
      leave_out(find_blank_frames(held_, slots_, workers_));
      if (normalises()) choose_reference();
      if (matches_light(normalize_)) measure_light();
      measure_levels();
    }
    admit();
    const std::map<int, Levelling> levellings = find_levellings();
    if (!frames_.empty() && (weighs_ || warns_of_equal_weights())) weigh(levellings);
    held_.store.level(levellings);
    result_.combination.frames = slots_;
    const bool scales = normalises() && normalize_ != Normalize::offset && !frames_.empty();
    result_.admission.describe_scale(
        result_.combination.weights,
        scales ? held_.traits_of(reference_).metadata->frame_exposure_seconds : std::nullopt);
    return std::move(result_);
  }

 private:
  bool normalises() const { return normalize_ != Normalize::none; }
  bool warns_of_equal_weights() const {
    return matches_light(normalize_) && has(work_.settings.method, kAverages);
  }
  FrameFindings& found(std::size_t place) { return findings_.frames[frames_[place]]; }

  void gather() {
    for (const Frame& frame : work_.plan.frames) {
      if (work_.catalog.is_out(frame)) continue;
      if (const std::optional<int> slot = held_.slot_of(frame)) {
        frames_.push_back(frame);
        slots_.push_back(*slot);
      } else {
        // The same file was listed earlier and was bad.
        work_.catalog.set_aside(frame.entry, {frame.path, "it cannot be read"}, work_.runtime.diagnostics);
      }
    }
  }

  template <class Test>
  void keep_if(const Test& keeps) {
    std::vector<Frame> frames;
    std::vector<int> slots;
    for (std::size_t i = 0; i < frames_.size(); ++i) {
      if (!keeps(i)) continue;
      frames.push_back(frames_[i]);
      slots.push_back(slots_[i]);
    }
    frames_ = std::move(frames);
    slots_ = std::move(slots);
  }

  void leave_out(const std::vector<std::string>& reasons) {
    keep_if([&](std::size_t i) {
      if (reasons[i].empty()) return true;
      const Frame& frame = frames_[i];
      const auto page = work_.catalog.entries()[frame.entry].numbered_page();
      work_.runtime.diagnostics.warn({Concern::result,
                                      "Left out " +
                                          (page ? "page " + std::to_string(*page + 1) + " of " : "") +
                                          frame.path.string() + ": " + reasons[i] + ".",
                                      frame.path});
      result_.left_out[frame.entry] = reasons[i];
      blank_.insert(slots_[i]);
      return false;
    });
  }

  void admit() {
    keep_if([&](std::size_t i) { return result_.admission.admit(frames_[i], held_.traits_of(slots_[i])); });
  }

  /// The planned one, unless it is unfit. Levels that were measured against another frame are dropped.
  void choose_reference() {
    const StackSettings& settings = work_.settings;
    const std::optional<int> planned = held_.slot_of(work_.plan.reference);
    const bool usable = planned && !blank_.contains(*planned);
    reference_ = usable ? *planned : slots_.front();
    if (!(usable && settings.reference_named) && is_unfit_to_lead(reference_))
      reference_ = most_typical_frame(held_, slots_, workers_);
    const FrameKey& leader = reference_ == planned
                                 ? work_.plan.reference
                                 : frames_[std::ranges::find(slots_, reference_) - slots_.begin()];
    if (reference_ != planned && (settings.reference_named || usable)) {
      const std::string why = !planned ? "cannot be read"
                              : usable ? "has a sky unlike the others'"
                                       : "is blank";
      work_.runtime.diagnostics.warn({Concern::result, "The reference " + work_.plan.reference.path.string() +
                                                           " " + why + ", so levels were matched to " +
                                                           leader.path.string() + "."});
    }

    if ((findings_.level_reference ? findings_.level_reference : findings_.reference) != leader) {
      for (auto& [key, own] : findings_.frames) {
        own.levels.clear();
        own.light.reset();
      }
    }
    if (!findings_.reference || (settings.reference_named && !settings.aligned))
      findings_.reference = planned ? work_.plan.reference : leader;
    findings_.level_reference = findings_.reference == leader ? std::nullopt : std::optional(leader);
  }

  bool is_unfit_to_lead(int slot) {
    if (is_lit_up(held_, slot, slots_, workers_)) return true;
    const auto shows_light = [&](int one) -> bool {
      return held_.show_light(std::array{one}, workers_).front();
    };
    return matches_light(normalize_) && !shows_light(slot) &&
           shows_light(most_typical_frame(held_, slots_, workers_));
  }

  /// Each slot once, though its file may be listed twice.
  template <class Lacks>
  std::vector<std::pair<int, FrameFindings*>> frames_that(const Lacks& lacks) {
    std::map<int, FrameFindings*> once;
    for (std::size_t i = 0; i < frames_.size(); ++i) {
      if (lacks(found(i))) once[slots_[i]] = &found(i);
    }
    return {once.begin(), once.end()};
  }

  void measure_light() {
    const bool with_field = normalize_ == Normalize::local;
    const std::size_t nodes = channels_ * BackgroundField(held_.store.shape()).nodes();
    const auto unmeasured = frames_that([&](const FrameFindings& own) {
      return !own.light || own.light->gains.size() != channels_ ||
             (with_field && own.light->field.size() != nodes);
    });
    if (!unmeasured.empty()) {
      const LightMeter meter(held_, reference_, workers_.stop);
      workers_.in_order(unmeasured.size(), work_.loader.room_for_opening(0), [&](std::size_t i) {
        unmeasured[i].second->light = meter.match(unmeasured[i].first, with_field);
        return InTurn();
      });
    }
    std::vector<std::string> reasons(frames_.size());
    for (std::size_t i = 0; i < frames_.size(); ++i) reasons[i] = found(i).light->empty ? kShowsNothing : "";
    // What only the reference shows, such as a satellite in a starless field, proves nothing of the others.
    if (std::ranges::count(reasons, "") > 1) leave_out(reasons);
  }

  void measure_levels() {
    const bool needs_levels = normalises() && !matches_light(normalize_);
    const auto lacks_levels = [&](const FrameFindings& own) {
      return needs_levels && own.levels.size() != 2 * channels_;
    };
    const auto lacks_noise = [&](const FrameFindings& own) {
      return (weighs_ || warns_of_equal_weights()) && own.noise.size() != channels_;
    };
    const auto unmeasured =
        frames_that([&](const FrameFindings& own) { return lacks_levels(own) || lacks_noise(own); });
    if (unmeasured.empty()) return;
    const LevelMeter meter(held_, normalises() ? reference_ : slots_.front());
    workers_.in_parallel(unmeasured.size(), [&](std::size_t i) {
      const auto [slot, own] = unmeasured[i];
      if (lacks_levels(*own)) own->levels = meter.levels(slot);
      if (lacks_noise(*own)) own->noise = meter.noise(slot);
    });
  }

  Adjustment adjustment_of(std::size_t place, std::size_t channel) {
    const FrameFindings& own = found(place);
    if (matches_light(normalize_))
      return {static_cast<float>(own.light->gains[channel]), static_cast<float>(own.light->offsets[channel])};
    if (const auto adjustment =
            adjustment_for(normalize_, own.levels[2 * channel], own.levels[2 * channel + 1]))
      return *adjustment;
    work_.runtime.diagnostics.warn(
        {Concern::result,
         "The level of " + frames_[place].path.string() +
             " cannot be matched by a gain, since it or the reference's is not above zero. It was "
             "stacked as it is; an offset suits such frames.",
         frames_[place].path});
    return {};
  }

  std::map<int, Levelling> find_levellings() {
    const StackMethod method = work_.settings.method;
    std::map<int, Levelling> levellings;
    std::vector<const LightMatch*> matches;
    for (std::size_t i = 0; i < frames_.size(); ++i) {
      Levelling& own = levellings[slots_[i]] = {std::vector<Adjustment>(channels_)};
      for (std::size_t channel = 0; normalises() && channel < channels_; ++channel)
        own.adjustments[channel] = adjustment_of(i, channel);
      own.part = frames_[i].part;
      own.evens_noise = needs_even_noise(method, frames_[i]);
      if (!matches_light(normalize_)) continue;
      const LightMatch& match = *matches.emplace_back(&*found(i).light);
      if (normalize_ == Normalize::local) own.field.assign(match.field.begin(), match.field.end());
    }
    // A sum would be darker for each sample that gave way.
    if (!matches.empty() && !has(method, kAddsLight)) choose_witnesses(slots_, matches, levellings);
    return levellings;
  }

  void weigh(const std::map<int, Levelling>& levellings) {
    // Noise of less than half a step cannot be told from rounding.
    const double least_noise =
        work_.catalog.shape.type != SampleType::f32 ? sample_step(held_.store, slots_) / 2 : 0;
    std::vector<double> variances(frames_.size());
    for (std::size_t i = 0; i < frames_.size(); ++i) {
      for (std::size_t channel = 0; channel < channels_; ++channel) {
        const double own = found(i).noise[channel];
        const double noise =
            own > 0 ? std::max(own, least_noise) * levellings.at(slots_[i]).adjustments[channel].gain : 0;
        variances[i] += noise * noise;
      }
    }
    std::vector<float> weights = weights_for(std::move(variances));
    if (weighs_) {
      result_.combination.weights = std::move(weights);
    } else {
      warn_of_equal_weights(weights);
    }
  }

  void warn_of_equal_weights(const std::vector<float>& weights) {
    constexpr double kNoticeablyNoisier = 1.25;
    double total = 0;
    double variances = 0;
    for (const float weight : weights) {
      total += weight;
      variances += 1 / weight;
    }
    if (std::sqrt(total * variances) < kNoticeablyNoisier * static_cast<double>(weights.size())) return;
    work_.runtime.diagnostics.warn(
        {Concern::result,
         "Once their light is matched, some frames are far noisier than others, yet all "
         "count alike. An average that weighs them by noise would be cleaner."});
  }

  const Integration& work_;
  const Workers& workers_;
  HeldFrames& held_;
  Findings& findings_;
  Normalize normalize_;
  bool weighs_;
  std::size_t channels_;
  /// Those that still take part, and their slots.
  std::vector<Frame> frames_;
  std::vector<int> slots_;
  std::set<int> blank_;
  int reference_ = 0;
  Levelled result_;
};

}  // namespace

bool needs_even_noise(StackMethod method, const Frame& frame) {
  return about(method).integrator == Integrator::extremes && frame.movement && !frame.bending.mesh &&
         has_uneven_noise(*frame.movement, frame.shape);
}

Levelled level(const Integration& work, HeldFrames& held, Findings& findings) {
  const Stopwatch watch(work.runtime.timings, "stack");
  const Stopwatch part(work.runtime.timings, "level");
  held.developer = &work.loader.developer;
  Levelled levelled = Leveller(work, held, findings).run();
  work.loader.developer.rest();
  return levelled;
}

}  // namespace cairn
