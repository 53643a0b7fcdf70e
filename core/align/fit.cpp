#include "core/align/fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "core/align/raster.hpp"

namespace cairn::align {
namespace {

/// How much each extra unknown must lower the sum of squares, in variances. This is the penalty of an
/// information criterion: Schwarz, "Estimating the dimension of a model", 1978.
constexpr double kPenaltyPerUnknown = 5.5;

double squared_error(const Pair& pair, const Transform& transform) {
  const Point at = transform(pair.from);
  return pair.certainty.weigh(pair.to.x - at.x, pair.to.y - at.y);
}

/// How many independent pairs a motion needs before a good fit is evidence for it, since it fits any pairs
/// that are just enough to determine it.
double fewest_pairs(Motion motion) {
  switch (motion) {
    case Motion::none:
    case Motion::shift: return 0;
    case Motion::similarity: return 3;
    case Motion::affine: return 8;
    case Motion::homography: return 12;
  }
  return 0;
}

/// The next simpler motion.
Motion simpler(Motion motion) {
  return static_cast<Motion>(static_cast<int>(motion) - 1);
}

Motion richest_supported(double pairs, Motion richest) {
  while (pairs < fewest_pairs(richest)) richest = simpler(richest);
  return richest;
}

int count_inliers(std::span<const Pair> pairs, const Transform& transform, double tolerance) {
  return static_cast<int>(std::ranges::count_if(
      pairs, [&](const Pair& pair) { return pair.miss(transform) < tolerance * tolerance; }));
}

/// RANSAC: Fischler and Bolles, "Random sample consensus", 1981. Samples of each size take turns, and compete
/// with `guess`. They are scored by a truncated loss, as in MSAC: Torr and Zisserman, "MLESAC", 2000.
Transform ransac(std::span<const Pair> pairs, const Transform& guess, const FitRules& rules) {
  const auto cost = [&](const Transform& transform, double to_beat) {
    // Distances are not squared, so that fitting one group of pairs exactly scores better than passing
    // between two groups.
    double sum = 0;
    for (const Pair& pair : pairs) {
      sum += std::min(rules.tolerance, std::sqrt(pair.miss(transform)));
      if (sum >= to_beat) break;
    }
    return sum;
  };
  Transform best = guess;
  double least = cost(guess, INFINITY);
  const int kinds = static_cast<int>(
      richest_supported(static_cast<double>(pairs.size()) / rules.redundancy, rules.richest));
  std::minstd_rand random;
  constexpr std::array<double, 4> kEqual{1, 1, 1, 1};
  for (int sample = 0; sample < rules.samples; ++sample) {
    const int size = 1 + sample % std::max(kinds, 1);
    std::array<Pair, 4> few;
    for (int i = 0; i < size; ++i) few[i] = pairs[random() % pairs.size()];
    const auto transform = least_squares(std::span(few).first(size), kEqual, static_cast<Motion>(size));
    if (!transform) continue;
    if (const double sum = cost(*transform, least); sum < least) {
      least = sum;
      best = *transform;
    }
  }
  return best;
}

/// Tukey's biweight: Beaton and Tukey, "The fitting of power series", 1974. Its scale comes from the median
/// error of the pairs within the tolerance.
std::vector<double> tukey_biweights(std::span<const Pair> pairs, const Transform& transform,
                                    double tolerance) {
  std::vector<double> errors;
  std::vector<float> near;
  for (const Pair& pair : pairs) {
    errors.push_back(squared_error(pair, transform));
    if (pair.miss(transform) < tolerance * tolerance) near.push_back(static_cast<float>(errors.back()));
  }
  // The scale has a floor, because a fit to few pairs can have smaller errors than their measurement has.
  const double limit = 20 * std::max<double>(quantile(near, 0.5), 4.0 / static_cast<double>(near.size() + 1));
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const double rest = 1 - errors[i] / limit;
    errors[i] = rest > 0 && pairs[i].miss(transform) < 9 * tolerance * tolerance ? rest * rest : 0;
  }
  return errors;
}

double sum_of_squares(std::span<const Pair> pairs, std::span<const double> weights,
                      const Transform& transform) {
  double sum = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) sum += weights[i] * squared_error(pairs[i], transform);
  return sum;
}

}  // namespace

double distance(Point a, Point b) {
  return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

double Pair::miss(const Transform& transform) const {
  const Point at = transform(from);
  return certainty.weigh(to.x - at.x, to.y - at.y) / std::max(certainty.xx, certainty.yy);
}

Fit fit_motion(std::span<const Pair> pairs, const Transform& guess, const FitRules& rules) {
  if (pairs.empty()) return {guess};
  Transform rich = ransac(pairs, guess, rules);
  std::vector<double> weights;
  double trusted = 0;
  Motion richest = Motion::none;
  // Iteratively reweighted least squares, with the richest motion that the pairs support.
  for (int pass = 0; pass < 6; ++pass) {
    weights = tukey_biweights(pairs, rich, rules.tolerance);
    trusted = static_cast<double>(std::ranges::count_if(weights, [](double weight) { return weight > 0; }));
    richest = richest_supported(trusted / rules.redundancy, rules.richest);
    std::optional<Transform> solved;
    while (!(solved = least_squares(pairs, weights, richest))) richest = simpler(richest);
    rich = *solved;
  }
  if (trusted == 0) return {guess};

  // The pairs' certainties predict a variance of 1. That counts as one more measurement, so the estimate is
  // never 0.
  const double freedom = std::max(2 * trusted - 2 * static_cast<int>(richest), 0.0);
  const double variance = rules.redundancy * (1.3 * sum_of_squares(pairs, weights, rich) + 1) / (freedom + 1);
  // A variance from few pairs may be too small, so the penalty is then higher. Motion::none gets a bonus,
  // as a still frame is common and should not be resampled.
  const double penalty = kPenaltyPerUnknown * (1 + 6 * rules.redundancy / (freedom + 2));
  Fit best;
  double least = INFINITY;
  for (int motion = 0; motion <= static_cast<int>(richest); ++motion) {
    const auto transform = least_squares(pairs, weights, static_cast<Motion>(motion));
    if (!transform) continue;
    const double cost =
        sum_of_squares(pairs, weights, *transform) / variance + penalty * (motion == 0 ? -1 : 2 * motion);
    if (cost >= least) continue;
    least = cost;
    best = {*transform, static_cast<Motion>(motion)};
  }
  double certainty = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i)
    certainty += weights[i] * (pairs[i].certainty.xx + pairs[i].certainty.yy) / 2;
  best.error = std::sqrt(variance / certainty);
  best.inliers = count_inliers(pairs, best.transform, rules.tolerance);
  return best;
}

}  // namespace cairn::align
