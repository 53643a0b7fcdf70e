#include "core/analysis/reference_choice.hpp"

#include "core/analysis/frame_matcher.hpp"
#include "core/analysis/ranking.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

/// A frame with this share of the best one's merit is as good. A picture's also varies with what is in focus.
constexpr double kGoodSky = 0.9;
constexpr double kGoodPicture = 0.75;
/// With so many stars a sky is beyond doubt, and nothing but its stars may align it.
constexpr int kManyStars = 12;

struct Candidate {
  Frame frame;
  FrameQuality quality;
  bool lone_body = false;
};

/// The middle first, then outwards: far enough apart that one cloud does not cover them all.
std::vector<std::size_t> central_places(std::size_t count) {
  const auto middle = static_cast<std::int64_t>((count - 1) / 2);
  const auto step = static_cast<std::int64_t>(std::max<std::size_t>(count / 10, 1));
  std::vector<std::size_t> places;
  for (const int steps : {0, 1, -1, 2, -2}) {
    const auto place = static_cast<std::size_t>(middle + steps * step);
    if (place < count) places.push_back(place);
  }
  return places;
}

std::vector<Candidate> read_candidates(const Survey& survey, std::span<const Frame> frames) {
  std::vector<Frame> left(frames.begin(), frames.end());
  std::vector<Candidate> candidates;
  while (candidates.empty()) {
    std::erase_if(left, [&](const Frame& frame) { return survey.catalog.is_out(frame); });
    if (left.empty()) survey.catalog.throw_no_frames();
    std::vector<Frame> central;
    for (const std::size_t place : central_places(left.size())) central.push_back(left[place]);
    survey.catalog.for_each(
        central, survey.runtime, survey.room(), [&](const Frame& frame, const Warn& /*warn*/) {
          const auto sketch = survey.loader.sketch(frame, survey.alignment);
          return
              [&, one = Candidate{frame, sketch->quality, sketch->lone_body}] { candidates.push_back(one); };
        });
  }
  return candidates;
}

/// The good ones first, each group keeping its order.
std::vector<Candidate> by_preference(const std::vector<Candidate>& candidates) {
  std::vector<FrameQuality> qualities(candidates.size());
  std::ranges::transform(candidates, qualities.begin(), &Candidate::quality);
  const std::vector<double> merits = frame_merits(qualities);
  std::vector<Candidate> sorted;
  for (const bool good : {true, false}) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      // Only the best frames of a planet are kept, and those may leave corners of another frame's view bare.
      const double share = candidates[i].lone_body ? 1 : qualities[i].star_width ? kGoodSky : kGoodPicture;
      if ((merits[i] >= share * std::ranges::max(merits)) == good) sorted.push_back(candidates[i]);
    }
  }
  return sorted;
}

bool mostly_show(int stars, const std::vector<Candidate>& candidates) {
  return 2 * std::ranges::count_if(candidates,
                                   [&](const Candidate& one) { return one.quality.stars >= stars; }) >=
         std::ssize(candidates);
}

/// The matches that speak for a choice.
std::ptrdiff_t count_met(const ReferenceChoice& choice, bool seems_sky) {
  const Rect size = bounds(choice.reference.shape);
  return std::ranges::count_if(choice.matches, [&](const auto& one) {
    const align::Match& match = one.second;
    if (!match.transform) return false;
    // Some of a photograph's highlights pass for stars, but not most.
    if (choice.method == Alignment::stars) return match.agreement > 0.5;
    // A sky that stood still would have matched by its stars, so a match without movement is of the sensor's
    // flaws.
    return !seems_sky || align::largest_movement(*match.transform, size.width, size.height) > 1;
  });
}

std::vector<Alignment> methods_to_try(const Survey& survey, const std::vector<Candidate>& candidates,
                                      std::size_t frames) {
  if (survey.alignment != Alignment::automatic) return {survey.alignment};
  // A microscope's stage only shifts, and what changes from slice to slice must not pass for more.
  if (survey.loader.leader.pixel_size) return {Alignment::shift};
  if (mostly_show(kManyStars, candidates)) return {Alignment::stars};
  // What moving air does to a planet would pass for a turn or a change of scale.
  constexpr std::size_t kLongRun = 40;
  if (survey.goes_on_locally && (frames > kLongRun || candidates.front().lone_body))
    return {Alignment::shift, Alignment::features};
  if (survey.goes_on_locally) return {Alignment::features, Alignment::shift, Alignment::stars};
  if (mostly_show(1, candidates)) return {Alignment::stars, Alignment::features, Alignment::shift};
  return {Alignment::features, Alignment::stars, Alignment::shift};
}

ReferenceChoice try_reference(const Survey& survey, const Frame& reference, Alignment method,
                              const std::vector<Candidate>& others, std::size_t frames) {
  ReferenceChoice choice{reference, method};
  const FrameMatcher matcher(survey, reference, method, frames);
  survey.runtime.workers.in_order(others.size(), survey.room(), [&](std::size_t i) -> InTurn {
    const Frame& other = others[i].frame;
    if (other == reference) return {};
    return
        [&, match = matcher.match(*survey.loader.sketch(other, method))] { choice.matches[other] = match; };
  });
  return choice;
}

}  // namespace

ReferenceChoice choose_reference(const Survey& survey, std::span<const Frame> frames,
                                 const std::optional<Frame>& given) {
  const Alignment asked = survey.alignment;
  if (given && asked != Alignment::automatic) return {*given, asked};
  const std::vector<Candidate> candidates = read_candidates(survey, frames);
  const std::vector<Candidate> references =
      given ? std::vector<Candidate>{{*given, survey.loader.sketch(*given, asked)->quality}}
            : by_preference(candidates);

  const bool seems_sky =
      asked == Alignment::automatic && !survey.goes_on_locally && mostly_show(1, candidates);
  std::optional<ReferenceChoice> best;
  std::ptrdiff_t most = -1;
  for (const Alignment method : methods_to_try(survey, candidates, frames.size())) {
    for (const Candidate& reference : references) {
      ReferenceChoice choice = try_reference(survey, reference.frame, method, candidates, frames.size());
      const std::ptrdiff_t met = count_met(choice, seems_sky);
      if (2 * met >= std::ssize(choice.matches)) return choice;
      // In a sky, another method that matched only some frames has probably locked on the sensor's flaws.
      if (met <= most || (best && seems_sky && method != Alignment::stars)) continue;
      most = met;
      best = std::move(choice);
    }
  }
  return *best;
}

void check_reference(const Frame& reference, Debayer debayer) {
  if (reference.entry != kUnlisted) return;
  const auto reader = open_series(reference.path, reference.series);
  if (reference.page >= reader->info().axes.frames())
    throw FileError(reference.path, "the reference has no page " + std::to_string(reference.page + 1));
  const Shape shape = developed_shape(reader->frame_shape(reference.page), reader->info().metadata, debayer);
  if (shape == reference.shape) return;
  throw FileError(reference.path,
                  "the reference is " + describe(shape) + ", but the frames are " + describe(reference.shape),
                  "Choose one of the frames.");
}

}  // namespace cairn
