#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/align/matchers.hpp"
#include "core/align/patches.hpp"
#include "core/image/error.hpp"

namespace cairn::align {
namespace {

/// First guesses are found and compared at this size, where noise is low and matching is cheap.
constexpr int kSearchSide = 512;
/// A level with this many independent patches is enough to tell agreement from chance.
constexpr double kEnoughPatches = 24;
constexpr std::size_t kLoosePatches = 80;

/// A transform from the reference to the frame, in full-size pixels, and what is known of it.
struct Estimate {
  Transform transform = {};
  /// In full-size pixels; infinite until a level has confirmed it.
  double error = INFINITY;
  /// Of the patches at the level that was tried last.
  double inlier_share = 0;
  double focus_change = 0;
};

/// A transform between full-size frames, in the pixels of a level.
Transform within(const Level& level, const Transform& transform) {
  return level.to_frame().inverse().after(transform.after(level.to_frame()));
}

/// The reverse of within().
Transform beyond(const Level& level, const Transform& transform) {
  // A shift is scaled directly, since rounding in the products would give it a slight scale or turn.
  if (const auto& m = transform.matrix; transform == translation(m[2], m[5]))
    return translation(m[2] * level.scale, m[5] * level.scale);
  return level.to_frame().after(transform.after(level.to_frame().inverse()));
}

/// By what factor errors grow, in `level`'s pixels, when positions are measured in `other`.
double coarseness(const Level& level, const Level& other) {
  return std::max(1.0 * other.scale / level.scale, 1.0);
}

/// Blur that varies over a frame moves its detail a little, which looks like shear or perspective. So where
/// focus has changed, a similarity is preferred unless the richer fit is clearly different.
Fit fit_patches(const PatchMatches& matches, const Transform& guess, FitRules rules, const Raster& raster) {
  constexpr double kSameFocus = 0.05;
  constexpr double kPixelsPerChange = 8;
  const Fit rich = fit_motion(matches.pairs, guess, rules);
  if (rich.motion <= Motion::similarity || matches.focus_change < kSameFocus) return rich;
  rules.richest = Motion::similarity;
  const Fit plain = fit_motion(matches.pairs, guess, rules);
  const double apart =
      largest_movement(plain.transform.inverse().after(rich.transform), raster.width, raster.height);
  return apart < kPixelsPerChange * matches.focus_change ? plain : rich;
}

std::pair<double, double> mean_and_spread(std::span<const float> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const float value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / count)};
}

/// Whether the frames differ only by noise, brightness and contrast, and show more than noise.
bool are_alike(const Sketch& reference, const Sketch& frame) {
  for (std::size_t index = reference.levels.size(); index-- > 0;) {
    const std::span a = reference.levels[index].raster.values;
    const std::span b = frame.levels[index].raster.values;
    const auto [a_mean, a_spread] = mean_and_spread(a);
    const auto [b_mean, b_spread] = mean_and_spread(b);
    const double noise =
        distance({reference.levels[index].noise / a_spread, frame.levels[index].noise / b_spread}, {});
    if (index + 1 == reference.levels.size() && !(noise < 0.5)) return false;
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (!(std::abs((a[i] - a_mean) / a_spread - (b[i] - b_mean) / b_spread) < 8 * noise)) return false;
    }
  }
  return true;
}

class PictureMatcher {
 public:
  PictureMatcher(const Sketch& reference, const Sketch& frame, const std::stop_token& stop)
      : reference_(reference), frame_(frame), stop_(stop), search_(reference.level_within(kSearchSide)) {
    for (const Level& level : reference.levels) {
      throw_if_cancelled(stop);
      patches_.emplace_back(level, patches_.empty());
    }
  }

  bool has_detail() const { return std::ranges::any_of(patches_, &Patches::count); }

  Estimate estimate(Motion richest) const {
    Estimate best = start(richest);
    for (std::size_t level = search_; level-- > 0;) refine(best, level, richest, 2);
    return best;
  }

  /// Whether at some level the frames agree better than chance could explain.
  bool agrees(const Transform& transform) const {
    double most = 0;
    for (const Patches& patches : patches_) most = std::max(most, patches.count() / patches.redundancy());
    for (std::size_t level = patches_.size(); level-- > 0;) {
      const Patches& patches = patches_[level];
      if (patches.count() / patches.redundancy() < std::min(most / 2, kEnoughPatches)) continue;
      const PatchMatches matches = match_patches(transform, level, 0);
      const double independent = matches.tried / patches.redundancy();
      if (matches.tried > 0 && matches.agreement > std::min(0.25 + 1.2 / std::sqrt(independent), 0.85))
        return true;
    }
    return false;
  }

  double agreement_of(const Transform& transform) const {
    return match_patches(transform, search_, 0).agreement;
  }

 private:
  /// How much larger things are in the frame, at the reference's middle.
  double magnification(const Transform& transform) const {
    const Point middle{reference_.width / 2.0, reference_.height / 2.0};
    return distance(transform(middle), transform({middle.x + 1, middle.y}));
  }

  /// The frame's level that shows things most nearly as large as the reference's level `index` does. Another
  /// would be blurred beside the patches, or aliased when it is sampled.
  const Level& counterpart(std::size_t index, const Transform& transform) const {
    const double size = magnification(transform);
    if (size > std::numbers::sqrt2 && index + 1 < frame_.levels.size()) return frame_.levels[index + 1];
    if (size < 1 / std::numbers::sqrt2 && index > 0) return frame_.levels[index - 1];
    return frame_.levels[index];
  }

  /// Both points of each pair are in the pixels of level `index`.
  PatchMatches match_patches(const Transform& transform, std::size_t index, int reach) const {
    throw_if_cancelled(stop_);
    const Level& level = reference_.levels[index];
    const Level& other = counterpart(index, transform);
    const Transform to_other = other.to_frame().inverse().after(transform.after(level.to_frame()));
    PatchMatches matches = patches_[index].find(other.raster, to_other, reach);
    const Transform to_level = level.to_frame().inverse().after(other.to_frame());
    const double coarser = coarseness(level, other);
    for (Pair& pair : matches.pairs) {
      pair.to = to_level(pair.to);
      pair.certainty = pair.certainty.times(1 / (coarser * coarser));
    }
    return matches;
  }

  /// Improves the estimate by one level, unless that level is too noisy to add anything.
  void refine(Estimate& estimate, std::size_t index, Motion richest, int reach) const {
    const Level& level = reference_.levels[index];
    Estimate next = estimate;
    for (int pass = 0; pass < 4; ++pass) {
      const PatchMatches matches = match_patches(next.transform, index, reach);
      const double tolerance = 0.8 * coarseness(level, counterpart(index, next.transform));
      const FitRules rules{richest, tolerance, patches_[index].redundancy(), pass == 0 ? 120 : 20};
      const Fit fit = fit_patches(matches, within(level, next.transform), rules, level.raster);
      const Transform found = beyond(level, fit.transform);
      estimate.inlier_share = fit.inliers / std::max(1.0 * matches.tried, 1.0);
      if (estimate.inlier_share < 0.1 || !is_plausible(found, frame_.width, frame_.height)) break;
      const double moved =
          largest_movement(found.inverse().after(next.transform), frame_.width, frame_.height);
      next = {found, fit.error * level.scale, estimate.inlier_share, matches.focus_change};
      if (moved < (index == 0 ? 0.08 : 0.5) * level.scale) break;
      if (moved < level.scale) reach = 1;
    }
    if (next.error < 1.5 * estimate.error) estimate = next;
  }

  /// Ranks first guesses by their agreement at the coarse levels, weighted by the root of the overlap, as a
  /// small overlap can agree by chance.
  double merit(const Transform& transform) const {
    double sum = 0;
    for (std::size_t level = search_; level < patches_.size(); ++level) {
      const PatchMatches matches = match_patches(transform, level, 0);
      sum += matches.agreement * std::sqrt(matches.tried / patches_[level].redundancy());
    }
    return sum;
  }

  /// The best first guess, refined down to the search level. It tries no movement, then the peaks of phase
  /// correlation, and then keypoints if too few patches agree.
  Estimate start(Motion richest) const {
    Estimate best;
    for (std::size_t level = patches_.size(); level-- > search_;)
      refine(best, level, richest, level + 1 == patches_.size() ? 4 : 2);
    double best_merit = merit(best.transform);

    const Level& level = reference_.levels[search_];
    const Raster& other = frame_.levels[search_].raster;
    const auto consider = [&](const Transform& rough) {
      const Point middle{level.raster.width / 2.0, level.raster.height / 2.0};
      if (best.inlier_share > 0.5 && distance(rough(middle), within(level, best.transform)(middle)) < 2)
        return;
      Estimate rival{beyond(level, rough)};
      refine(rival, search_, richest, 3);
      if (std::isinf(rival.error) && search_ + 1 < patches_.size()) refine(rival, search_ + 1, richest, 2);
      const double rival_merit = std::isinf(rival.error) ? 0 : merit(rival.transform);
      // On a repeating pattern many guesses fit equally well, so a later one must be clearly better.
      if (rival_merit <= std::max(1.05 * best_merit, 0.0)) return;
      best = rival;
      best_merit = rival_merit;
    };
    for (const Transform& shift : phase_correlate(level.raster, other)) consider(shift);
    if (richest > Motion::shift && best.inlier_share < 0.7) {
      if (const auto rough = match_keypoints(level.raster, other)) consider(*rough);
    }
    return best;
  }

  const Sketch& reference_;
  const Sketch& frame_;
  const std::stop_token& stop_;
  std::size_t search_;
  std::vector<Patches> patches_;
};

}  // namespace

LooseMatcher::LooseMatcher(const Sketch& reference)
    : reference_(reference),
      index_(reference.level_within(kSearchSide)),
      patches_(std::make_shared<const Patches>(reference.levels[index_], false, kLoosePatches)) {}

std::optional<Match> LooseMatcher::match(const Sketch& frame) const {
  const Level& level = reference_.levels[index_];
  const std::size_t coarse = std::min(index_ + 1, frame.levels.size() - 1);
  const auto shifts = phase_correlate(reference_.levels[coarse].raster, frame.levels[coarse].raster);
  if (shifts.empty()) return std::nullopt;
  const Transform guess = within(level, beyond(reference_.levels[coarse], shifts.front()));
  const PatchMatches matches = patches_->find(frame.levels[index_].raster, guess, 3);
  const auto median = [&](double Point::*axis) {
    std::vector<float> offsets(matches.pairs.size());
    std::ranges::transform(matches.pairs, offsets.begin(),
                           [&](const Pair& pair) { return pair.to.*axis - pair.from.*axis; });
    return quantile(offsets, 0.5);
  };
  const Transform shift = translation(median(&Point::x), median(&Point::y));
  const auto near = std::ranges::count_if(
      matches.pairs, [&](const Pair& pair) { return distance(shift(pair.from), pair.to) < 2.5; });
  if (matches.tried / patches_->redundancy() < kEnoughPatches ||
      static_cast<double>(near) < 0.8 * matches.tried || matches.agreement < 0.5)
    return std::nullopt;
  return Match{beyond(level, shift).inverse(), {}, matches.agreement};
}

Match match_pictures(const Sketch& reference, const Sketch& frame, Motion richest,
                     const std::stop_token& stop) {
  if (reference.levels.front().raster.values == frame.levels.front().raster.values)
    return {Transform(), {}, 1};
  const PictureMatcher matcher(reference, frame, stop);
  const auto last_resort = [&](const char* failure) -> Match {
    // Smooth frames have no patches to match, but need no transform if they already agree.
    if (are_alike(reference, frame)) return {Transform(), {}, 1};
    const Match whole = richest == Motion::shift ? match_whole(reference, frame, stop) : Match();
    return whole.transform ? whole : Match{.failure = failure};
  };
  if (!matcher.has_detail()) return last_resort("the reference shows too little detail");
  const Estimate estimate = matcher.estimate(richest);

  if (richest == Motion::shift && estimate.inlier_share < 0.5) {
    // A frame that has turned can still agree in the middle, or when seen small.
    const Estimate free = matcher.estimate(Motion::similarity);
    const double apart =
        largest_movement(free.transform.inverse().after(estimate.transform), frame.width, frame.height);
    if (free.inlier_share > std::max(0.5, 2 * estimate.inlier_share) && apart > 2 &&
        matcher.agrees(free.transform))
      return {.failure = "it is turned or scaled, which a shift cannot undo", .turned = true};
  }
  if (!matcher.agrees(estimate.transform))
    return last_resort("no position makes it agree with the reference");
  return {estimate.transform.inverse(), {}, matcher.agreement_of(estimate.transform), estimate.focus_change};
}

}  // namespace cairn::align
