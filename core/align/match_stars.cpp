#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/align/matchers.hpp"
#include "core/align/star_patterns.hpp"
#include "core/image/error.hpp"
#include "core/image/maths.hpp"

namespace cairn::align {
namespace {

using Stars = std::vector<Star>;

constexpr std::size_t kFewestMatches = 4;
/// The error that remains in the centre of even the brightest star, in pixels.
constexpr double kLeastStarError = 0.02;

struct StarMatch {
  Transform transform;
  int stars = 0;
  /// The share of the stars in both views that were paired.
  double share = 0;
};

double typical_width(const Stars& stars) {
  std::vector<float> widths;
  for (const Star& star : stars) widths.push_back(static_cast<float>(star.width));
  return quantile(widths, 0.5);
}

class StarMatcher {
 public:
  StarMatcher(Stars from, Stars to, const Sketch& reference)
      : from_(std::move(from)),
        to_(std::move(to)),
        map_(to_),
        width_(reference.width),
        height_(reference.height),
        tolerance_(std::max(1.5, 0.4 * typical_width(to_))) {}

  std::optional<StarMatch> search(const std::stop_token& stop) const {
    // The brightest few are tried first, for speed. More are needed if the overlap is small, or the frames
    // rank their stars differently.
    for (const std::size_t count : {40, 160}) {
      const auto brightest = [&](const Stars& stars) {
        return std::span(stars).first(std::min(count, stars.size()));
      };
      for (const Transform& rough : match_triangles(brightest(from_), brightest(to_), area())) {
        throw_if_cancelled(stop);
        if (const auto match = refine(rough)) return match;
      }
      if (std::max(from_.size(), to_.size()) <= count) break;
    }
    return std::nullopt;
  }

  /// Iterative closest point, with a shrinking radius: Besl and McKay, "A method for registration of 3-D
  /// shapes", 1992. Nothing if chance could have paired as many stars.
  std::optional<StarMatch> refine(Transform transform) const {
    std::vector<Pair> pairs;
    for (const double slack : {4, 4, 2, 1}) {
      pairs = pair_up(transform, slack * tolerance_);
      transform = fit_motion(pairs, transform, {.tolerance = tolerance_, .samples = 40}).transform;
    }
    pairs = pair_up(transform, tolerance_);
    if (pairs.size() < kFewestMatches || !is_plausible(transform, width_, height_)) return std::nullopt;

    const auto met = static_cast<double>(pairs.size());
    const double could =
        std::max(std::min(in_view(from_, transform), in_view(to_, transform.inverse())), met);
    std::vector<float> misses;
    misses.reserve(pairs.size());
    for (const Pair& pair : pairs) misses.push_back(static_cast<float>(std::sqrt(pair.miss(transform))));
    const double reach = std::clamp(2.0 * quantile(misses, 0.75), 0.3, tolerance_);
    // A similarity can pair any two stars. So this is the Poisson probability that the others are paired by
    // chance, times the number of ways to choose those two.
    const double by_chance =
        could * std::numbers::pi * reach * reach * static_cast<double>(to_.size()) / area();
    double log_odds = 2 * maths::log(static_cast<double>(from_.size() * to_.size()));
    for (int star = 1; star <= met - 2; ++star) log_odds += maths::log(by_chance / star);
    if (log_odds > -5 || met < 0.25 * could) return std::nullopt;
    return StarMatch{transform, static_cast<int>(met), met / could};
  }

 private:
  double area() const { return 1.0 * width_ * height_; }

  std::vector<Pair> pair_up(const Transform& transform, double reach) const {
    std::vector<Pair> pairs;
    for (const Star& star : from_) {
      const Star* other = map_.nearest(transform(star.centre), reach);
      if (other == nullptr) continue;
      const double certainty =
          1 / (star.error * star.error + other->error * other->error + kLeastStarError * kLeastStarError);
      pairs.push_back({star.centre, other->centre, {certainty, 0, certainty}});
    }
    return pairs;
  }

  double in_view(const Stars& stars, const Transform& transform) const {
    return static_cast<double>(std::ranges::count_if(stars, [&](const Star& star) {
      const Point at = transform(star.centre);
      return at.x >= 0 && at.y >= 0 && at.x < width_ && at.y < height_;
    }));
  }

  Stars from_;
  Stars to_;
  StarMap map_;
  int width_;
  int height_;
  double tolerance_;
};

/// Those that have one of the others within `reach` of their place, or those that have none.
Stars select(const Stars& stars, const Stars& others, double reach, bool accompanied) {
  const StarMap map(others);
  Stars selected;
  std::ranges::copy_if(stars, std::back_inserter(selected), [&](const Star& star) {
    return (map.nearest(star.centre, reach) != nullptr) == accompanied;
  });
  return selected;
}

/// Whether what stayed in place is flaws of the sensor: the reference's real stars are wider, and are gone.
bool only_flaws_meet(const Sketch& reference, const Sketch& frame) {
  Stars gone = select(reference.stars, frame.stars, 1, false);
  std::erase_if(gone, [](const Star& star) { return star.error > 0.1; });
  return gone.size() >= kFewestMatches &&
         typical_width(gone) > 1.3 * typical_width(select(reference.stars, frame.stars, 1, true));
}

std::string count_stars(std::size_t count) {
  return count == 0 ? "no stars" : count == 1 ? "only 1 star" : "only " + std::to_string(count) + " stars";
}

}  // namespace

Match match_stars(const Sketch& reference, const Sketch& frame, const std::stop_token& stop) {
  if (reference.stars.size() < kFewestMatches)
    return {.failure = "the reference shows " + count_stars(reference.stars.size())};
  if (frame.stars.size() < kFewestMatches) return {.failure = "it shows " + count_stars(frame.stars.size())};
  const auto found = [](const StarMatch& match) { return Match{match.transform.inverse(), {}, match.share}; };

  // Clumps of hot pixels, and lamps on the ground, stay in place and may outnumber the stars. So whatever
  // moves together is the sky, and only if nothing does has the frame stood still.
  for (const double still : {1.0, 0.12}) {
    const StarMatcher moving(select(reference.stars, frame.stars, still, false),
                             select(frame.stars, reference.stars, still, false), reference);
    const auto match = still < 1 ? moving.refine({}) : moving.search(stop);
    if (match && largest_movement(match->transform, frame.width, frame.height) > 3 * still)
      return found(*match);
  }
  const StarMatcher all(reference.stars, frame.stars, reference);
  // A regular pattern matches itself at many shifts, so no movement is tried first.
  auto match = all.refine({});
  if (!match || match->share < 0.8) match = all.search(stop);
  if (match && !(largest_movement(match->transform, frame.width, frame.height) < 0.3 &&
                 only_flaws_meet(reference, frame)))
    return found(*match);
  return {.failure = "its stars do not match the reference's"};
}

}  // namespace cairn::align
