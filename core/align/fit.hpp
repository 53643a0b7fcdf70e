#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/ops/transform.hpp"

namespace cairn::align {

/// Each includes the simpler ones. Its value is the number of pairs that determine it, with two unknowns
/// each.
enum class Motion { none = 0, shift = 1, similarity = 2, affine = 3, homography = 4 };

/// The information matrix of a position, which is the inverse of its covariance. It is near 0 along an edge,
/// since sliding along one changes nothing.
struct Certainty {
  double xx = 1;
  double xy = 0;
  double yy = 1;

  double weigh(double x, double y) const { return xx * x * x + 2 * xy * x * y + yy * y * y; }
  Certainty times(double factor) const { return {factor * xx, factor * xy, factor * yy}; }
};

/// Where one star, keypoint or patch lies in each of two frames.
struct Pair {
  Point from;
  Point to;
  Certainty certainty = {};

  /// The squared distance by which a transform misses, less any part along an edge.
  double miss(const Transform& transform) const;
};

struct Fit {
  Transform transform;
  Motion motion = Motion::none;
  /// How many pairs it fits within the tolerance.
  int inliers = 0;
  /// The standard error of the position at the pairs' centre.
  double error = 0;
};

struct FitRules {
  Motion richest = Motion::homography;
  /// A pair that is missed by more pixels than this is an outlier.
  double tolerance = 1;
  /// How many pairs count as one independent measurement, as overlapping patches share their pixels.
  double redundancy = 1;
  /// Random samples to try.
  int samples = 120;
};

/// Weighted least squares. Nothing if the pairs do not determine it.
std::optional<Transform> least_squares(std::span<const Pair> pairs, std::span<const double> weights,
                                       Motion motion);

/// The simplest motion that explains the largest group of pairs that move together; `guess` is tried too. Its
/// random samples are the same every time.
Fit fit_motion(std::span<const Pair> pairs, const Transform& guess, const FitRules& rules);

double distance(Point a, Point b);

}  // namespace cairn::align
