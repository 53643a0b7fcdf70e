#include "core/analysis/survey.hpp"

#include "core/align/lens.hpp"
#include "core/analysis/frame_matcher.hpp"
#include "core/analysis/ranking.hpp"
#include "core/analysis/reference_choice.hpp"
#include "core/analysis/selection.hpp"

namespace cairn {
namespace {

using align::Match;

/// Errors add up from neighbour to neighbour, so that way is only for a frame that has little in
/// common with the reference.
bool is_convincing(const Match& match) {
  return match.transform && !match.rough && (match.focus_change < 0.2 || match.agreement > 0.75);
}

/// The frames, not left out, whose findings are not `complete`.
std::vector<Frame> lacking(const Survey& survey, std::span<const Frame> frames,
                           const std::function<bool(const FrameFindings&)>& complete) {
  std::vector<Frame> found;
  std::ranges::copy_if(frames, std::back_inserter(found), [&](const Frame& frame) {
    const auto known = survey.findings.frames.find(frame);
    return !survey.catalog.is_out(frame) &&
           (known == survey.findings.frames.end() || !complete(known->second));
  });
  return found;
}

/// Records each frame's quality, and gives its sketch to `work`.
void sketch_each(const Survey& survey, std::span<const Frame> frames, Alignment use,
                 const std::function<InTurn(const Frame&, const align::Sketch&)>& work) {
  const Stage stage = survey.alignment == Alignment::none ? Stage::reading : Stage::aligning;
  survey.catalog.for_each(frames, survey.runtime, survey.room(),
                          [&](const Frame& frame, const Warn& /*warn*/) {
                            const auto sketch = survey.loader.sketch(frame, use);
                            return [&, quality = sketch->quality, rest = work(frame, *sketch)] {
                              survey.findings.frames[frame].quality = quality;
                              if (rest) rest();
                              survey.runtime.progress(stage, &frame - frames.data() + 1, std::ssize(frames));
                            };
                          });
}

class Aligner {
 public:
  Aligner(const Survey& survey, std::span<const Frame> frames, const ReferenceChoice& choice)
      : survey_(survey), frames_(frames), choice_(choice) {}

  void to_reference(std::span<const Frame> frames) {
    check_reference(choice_.reference, survey_.loader.debayer);
    const FrameMatcher matcher(survey_, choice_.reference, choice_.method, frames_.size());
    sketch_each(survey_, frames, choice_.method, [&](const Frame& frame, const align::Sketch& own) -> InTurn {
      const auto known = choice_.matches.find(frame);
      const Match match = frame == choice_.reference       ? Match{Transform(), {}, 1}
                          : known != choice_.matches.end() ? known->second
                                                           : matcher.match(own);
      // Fresh memory for thousands of sketches costs more than making the few again that a neighbour needs.
      if (matcher.is_loose() && is_convincing(match) && frame != choice_.reference)
        survey_.loader.cache.forget_sketch(frame);
      const bool sees_lens = is_convincing(match) && match.focus_change < 0.2 &&
                             choice_.method != Alignment::shift && !survey_.goes_on_locally;
      return [this, &frame, match,
              mesh = sees_lens
                         ? align::find_lens_mesh(matcher.reference(), own, *match.transform, choice_.method)
                         : Shared<Mesh>()] {
        findings(frame).mesh = mesh;
        if (is_convincing(match)) return record(frame, match);
        doubtful_[std::ranges::find(frames_, frame.entry, &Frame::entry) - frames_.begin()] = match;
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

    survey_.runtime.workers.in_order(order.size(), survey_.room(), [&](std::size_t i) -> InTurn {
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
  FrameFindings& findings(const Frame& frame) { return survey_.findings.frames[frame]; }

  std::shared_ptr<const align::Sketch> sketch(const Frame& frame) const {
    return survey_.loader.sketch(frame, choice_.method);
  }

  void record(const Frame& frame, const Match& match) {
    findings(frame).transform = match.transform;
    findings(frame).unaligned = match.failure;
  }

  /// The reference's place; if it has none, that of the frame most like it.
  std::ptrdiff_t find_anchor() {
    const auto likeness = [&](const Frame& frame) {
      if (frame == choice_.reference) return 3.0;
      const auto match = doubtful_.find(&frame - frames_.data());
      return match != doubtful_.end() ? match->second.agreement : findings(frame).transform ? 2 : 0;
    };
    return std::ranges::max_element(frames_, {}, likeness) - frames_.begin();
  }

  Match match_neighbour(std::ptrdiff_t place, std::ptrdiff_t neighbour) const {
    const Frame& other = frames_[neighbour];
    if (neighbour == place || other == choice_.reference || survey_.catalog.is_out(other)) return {};
    return align::match_frames(*sketch(other), *sketch(frames_[place]), choice_.method,
                               survey_.runtime.stop());
  }

  void settle(std::ptrdiff_t place, Match link, const std::optional<Transform>& neighbour) {
    const Match& direct = doubtful_.at(place);
    const bool closer = direct.rough || (!link.rough && link.agreement > direct.agreement &&
                                         link.focus_change < 0.8 * direct.focus_change);
    if (!link.transform || !neighbour || (direct.transform && !closer)) return record(frames_[place], direct);
    link.transform = neighbour->after(*link.transform);
    record(frames_[place], link);
  }

  const Survey& survey_;
  std::span<const Frame> frames_;
  const ReferenceChoice& choice_;
  /// By place in the stack: matches with the reference that failed, or that a neighbour may better.
  std::map<std::ptrdiff_t, Match> doubtful_;
};

}  // namespace

void Survey::measure(std::span<const Frame> frames) const {
  const Stopwatch watch(runtime.timings, alignment == Alignment::none ? "measure" : "align");
  sketch_each(
      *this, lacking(*this, frames, [](const FrameFindings& known) { return known.quality.has_value(); }),
      Alignment::none, [](const Frame& /*frame*/, const align::Sketch& /*sketch*/) { return InTurn(); });
}

Frame Survey::align_the_best(std::span<const Frame> frames, const std::optional<Frame>& reference,
                             double percent) const {
  measure(frames);
  std::vector<Frame> ranked = lacking(*this, frames, [](const FrameFindings& /*known*/) { return false; });
  if (ranked.empty()) catalog.throw_no_frames();
  ranked = by_merit(ranked, findings);
  const std::size_t wanted = count_best(ranked.size(), percent);
  std::optional<Frame> leader = reference;
  // One that cannot be aligned gives its place to the next.
  for (std::size_t taken = 0, aligned = 0; aligned < wanted && taken < ranked.size();) {
    taken = std::min(ranked.size(), taken + wanted - aligned);
    std::vector<Frame> best(ranked.begin(), ranked.begin() + static_cast<std::ptrdiff_t>(taken));
    std::ranges::sort(best, {}, &Frame::entry);
    leader = align(best, leader);
    aligned = std::ranges::count_if(
        best, [&](const Frame& frame) { return findings.frames[frame].transform.has_value(); });
  }
  return *leader;
}

Frame Survey::align(std::span<const Frame> frames, const std::optional<Frame>& reference) const {
  const Stopwatch watch(runtime.timings, "align");
  const ReferenceChoice choice = reference && findings.alignment
                                     ? ReferenceChoice{*reference, *findings.alignment}
                                     : choose_reference(*this, frames, reference);
  if (!findings.reference) findings.reference = choice.reference;
  findings.alignment = choice.method;
  const std::vector<Frame> wanted = lacking(
      *this, frames, [](const FrameFindings& known) { return known.transform || !known.unaligned.empty(); });
  Aligner aligner(*this, frames, choice);
  if (!wanted.empty()) aligner.to_reference(wanted);
  aligner.by_neighbours();
  return choice.reference;
}

}  // namespace cairn
