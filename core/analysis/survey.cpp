#include "core/analysis/survey.hpp"

namespace cairn {
namespace {

using align::Match;
using Rest = std::function<void()>;

/// Errors add up from neighbour to neighbour, so that way is only for a frame that has little in
/// common with the reference.
bool is_convincing(const Match& match) {
  return match.transform && !match.rough && (match.focus_change < 0.2 || match.agreement > 0.75);
}

/// Gives each frame's sketch to `work`, with progress.
void survey(JobLog& log, DecodeCache& supply, const std::vector<const Frame*>& frames,
            const std::function<Rest(const Frame&, const align::Sketch&)>& work) {
  const Stage stage = log.recipe().align == Alignment::none ? Stage::reading : Stage::aligning;
  run_in_order(log, frames.size(), supply.room(), [&](std::size_t i) -> Rest {
    const Frame& frame = *frames[i];
    try {
      const auto sketch = supply.sketch(frame);
      return [&, i, quality = sketch->quality, rest = work(frame, *sketch)] {
        log.report().findings.frames[key_of(frame)].quality = quality;
        if (rest) rest();
        log.progress(stage, static_cast<std::int64_t>(i) + 1, std::ssize(frames));
      };
    } catch (const FileError& error) {
      return [&, error] {
        log.set_aside(frame.entry, error);
        log.stop_if_any_is_bad();
      };
    }
  });
}

/// The frames, not set aside, whose findings are not `complete`.
std::vector<const Frame*> lacking(JobLog& log, std::span<const Frame> frames,
                                  const std::function<bool(const FrameFindings&)>& complete) {
  std::vector<const Frame*> found;
  const auto& known = log.report().findings.frames;
  for (const Frame& frame : frames) {
    if (log.report().frames[frame.entry].reason) continue;
    if (const auto at = known.find(key_of(frame)); at == known.end() || !complete(at->second))
      found.push_back(&frame);
  }
  return found;
}

class Aligner {
 public:
  Aligner(JobLog& log, DecodeCache& supply, std::span<const Frame> frames, const ReferenceChoice& choice)
      : log_(log), supply_(supply), frames_(frames), choice_(choice) {}

  void to_reference(const std::vector<const Frame*>& frames) {
    if (choice_.reference.entry == kNotReported)
      check_outside_reference(choice_.reference, log_.recipe().debayer);
    const auto reference = supply_.sketch(choice_.reference);
    survey(log_, supply_, frames, [&](const Frame& frame, const align::Sketch& sketch) -> Rest {
      const auto known = choice_.matches.find(key_of(frame));
      const Match match = key_of(frame) == key_of(choice_.reference) ? Match{Transform(), {}, 1}
                          : known != choice_.matches.end()
                              ? known->second
                              : align::match_frames(*reference, sketch, choice_.method, log_.stop());
      return [this, &frame, match] {
        if (is_convincing(match)) return record(frame, match);
        doubtful_[&frame - frames_.data()] = match;
      };
    });
  }

  /// Outwards from the reference, so that each frame's neighbour is settled before it is.
  void by_neighbours() {
    if (doubtful_.empty()) return;
    const std::ptrdiff_t anchor = find_anchor();
    std::vector<std::ptrdiff_t> order;
    order.reserve(doubtful_.size());
    for (const auto& [place, match] : doubtful_) order.push_back(place);
    std::ranges::stable_sort(order, {}, [&](std::ptrdiff_t place) { return std::abs(place - anchor); });

    run_in_order(log_, order.size(), supply_.room(), [&](std::size_t i) -> Rest {
      const std::ptrdiff_t place = order[i];
      const std::ptrdiff_t inwards = place < anchor ? 1 : place > anchor ? -1 : 0;
      return [=, this, link = match_neighbour(place, place + inwards)]() mutable {
        std::ptrdiff_t neighbour = place + inwards;
        while (neighbour != anchor && !findings(frames_[neighbour]).transform) neighbour += inwards;
        if (neighbour != place + inwards) link = match_neighbour(place, neighbour);
        settle(place, link, findings(frames_[neighbour]).transform);
      };
    });
  }

 private:
  FrameFindings& findings(const Frame& frame) { return log_.report().findings.frames[key_of(frame)]; }

  void record(const Frame& frame, const Match& match) {
    findings(frame).transform = match.transform;
    findings(frame).unaligned = match.failure;
  }

  /// The reference's place; if it has none, that of the frame most like it.
  std::ptrdiff_t find_anchor() {
    const auto likeness = [&](const Frame& frame) {
      if (key_of(frame) == key_of(choice_.reference)) return 3.0;
      const auto match = doubtful_.find(&frame - frames_.data());
      return match != doubtful_.end() ? match->second.agreement : findings(frame).transform ? 2 : 0;
    };
    return std::ranges::max_element(frames_, {}, likeness) - frames_.begin();
  }

  Match match_neighbour(std::ptrdiff_t place, std::ptrdiff_t neighbour) const {
    if (neighbour == place || key_of(frames_[neighbour]) == key_of(choice_.reference)) return {};
    if (log_.report().frames[frames_[neighbour].entry].reason) return {};
    return align::match_frames(*supply_.sketch(frames_[neighbour]), *supply_.sketch(frames_[place]),
                               choice_.method, log_.stop());
  }

  void settle(std::ptrdiff_t place, Match link, const std::optional<Transform>& neighbour) {
    const Match& direct = doubtful_.at(place);
    const bool closer = direct.rough || (!link.rough && link.agreement > direct.agreement &&
                                         link.focus_change < 0.8 * direct.focus_change);
    if (!link.transform || !neighbour || (direct.transform && !closer)) return record(frames_[place], direct);
    link.transform = neighbour->after(*link.transform);
    record(frames_[place], link);
  }

  JobLog& log_;
  DecodeCache& supply_;
  std::span<const Frame> frames_;
  const ReferenceChoice& choice_;
  /// By place in the stack: matches with the reference that failed, or that a neighbour may better.
  std::map<std::ptrdiff_t, Match> doubtful_;
};

}  // namespace

void measure_frames(JobLog& log, DecodeCache& supply, std::span<const Frame> frames) {
  survey(log, supply,
         lacking(log, frames, [](const FrameFindings& known) { return known.quality.has_value(); }),
         [](const Frame& /*frame*/, const align::Sketch& /*sketch*/) { return Rest(); });
}

void align_frames(JobLog& log, DecodeCache& supply, std::span<const Frame> frames,
                  const ReferenceChoice& choice) {
  const auto wanted = lacking(
      log, frames, [](const FrameFindings& known) { return known.transform || !known.unaligned.empty(); });
  if (wanted.empty()) return;
  Aligner aligner(log, supply, frames, choice);
  aligner.to_reference(wanted);
  aligner.by_neighbours();
}

}  // namespace cairn
