#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <random>

#include "core/align/matchers.hpp"

namespace cairn::align {
namespace {

constexpr int kDescriptorReach = 13;
constexpr std::size_t kBits = 256;
constexpr std::size_t kMostKeypoints = 600;

struct Keypoint {
  int x = 0;
  int y = 0;
  float strength = 0;
  /// Which of two points is brighter, for fixed pairs of points that turn with the corner.
  std::bitset<kBits> look = {};
};

/// The smaller eigenvalue of the gradients' products: large only where detail runs two ways.
Raster corner_strength(const Raster& raster) {
  Raster xx(raster.width, raster.height);
  Raster xy = xx;
  Raster yy = xx;
  for (int y = 1; y + 1 < raster.height; ++y) {
    for (int x = 1; x + 1 < raster.width; ++x) {
      const float across = raster.at(x + 1, y) - raster.at(x - 1, y);
      const float down = raster.at(x, y + 1) - raster.at(x, y - 1);
      xx.row(y)[x] = across * across;
      xy.row(y)[x] = across * down;
      yy.row(y)[x] = down * down;
    }
  }
  for (int pass = 0; pass < 3; ++pass) {
    for (Raster* product : {&xx, &xy, &yy}) soften(*product);
  }
  for (std::size_t i = 0; i < xx.values.size(); ++i) {
    const double gap = (xx.values[i] - yy.values[i]) / 2;
    xx.values[i] -= static_cast<float>(gap + distance({gap, xy.values[i]}, {}));
  }
  return xx;
}

/// Each cell's strongest, so that one busy subject cannot take them all.
std::vector<Keypoint> find_corners(const Raster& raster) {
  const Raster strength = corner_strength(raster);
  const int cell = std::max(4, static_cast<int>(std::sqrt(static_cast<double>(raster.values.size()) / 1500)));
  std::vector<Keypoint> corners;
  for (int top = kDescriptorReach; top < raster.height - kDescriptorReach; top += cell) {
    for (int left = kDescriptorReach; left < raster.width - kDescriptorReach; left += cell) {
      Keypoint best;
      for (int y = top; y < std::min(top + cell, raster.height - kDescriptorReach); ++y) {
        for (int x = left; x < std::min(left + cell, raster.width - kDescriptorReach); ++x) {
          const float value = strength.at(x, y);
          if (value > best.strength && value > strength.at(x - 1, y) && value >= strength.at(x + 1, y) &&
              value > strength.at(x, y - 1) && value >= strength.at(x, y + 1))
            best = {x, y, value};
        }
      }
      if (best.strength > 0) corners.push_back(best);
    }
  }
  std::ranges::stable_sort(corners, std::greater(), &Keypoint::strength);
  corners.resize(std::min(corners.size(), kMostKeypoints));
  return corners;
}

std::vector<Point> make_pattern() {
  std::minstd_rand random;
  const auto offset = [&] {
    return static_cast<double>(random() % 2001) / 1000 * kDescriptorReach - kDescriptorReach;
  };
  std::vector<Point> points;
  while (points.size() < 2 * kBits) {
    const Point point{offset(), offset()};
    if (distance(point, {}) < kDescriptorReach - 0.5) points.push_back(point);
  }
  return points;
}

std::vector<Keypoint> describe(const Raster& raster) {
  static const std::vector<Point> pattern = make_pattern();
  std::vector<Keypoint> corners = find_corners(raster);
  Raster soft = raster;
  soften(soft);
  for (Keypoint& corner : corners) {
    // A corner faces its bright side.
    Point facing;
    for (int y = -kDescriptorReach; y <= kDescriptorReach; ++y) {
      for (int x = -kDescriptorReach; x <= kDescriptorReach; ++x) {
        if (x * x + y * y > kDescriptorReach * kDescriptorReach) continue;
        const double value = soft.at(corner.x + x, corner.y + y);
        facing = {facing.x + x * value, facing.y + y * value};
      }
    }
    const double length = distance(facing, {});
    facing = length > 0 ? Point{facing.x / length, facing.y / length} : Point{1, 0};
    const auto value = [&](const Point& point) {
      const double x = corner.x + facing.x * point.x - facing.y * point.y + 0.5;
      const double y = corner.y + facing.y * point.x + facing.x * point.y + 0.5;
      return soft.at(static_cast<int>(x), static_cast<int>(y));
    };
    for (std::size_t bit = 0; bit < kBits; ++bit)
      corner.look[bit] = value(pattern[2 * bit]) < value(pattern[2 * bit + 1]);
  }
  return corners;
}

}  // namespace

std::optional<Transform> match_keypoints(const Raster& reference, const Raster& frame) {
  const std::vector<Keypoint> others = describe(frame);
  std::vector<Pair> pairs;
  for (const Keypoint& corner : describe(reference)) {
    const Keypoint* best = nullptr;
    std::size_t nearest = kBits;
    std::size_t second = kBits;
    for (const Keypoint& other : others) {
      const std::size_t differing = (corner.look ^ other.look).count();
      second = std::min(second, std::max(nearest, differing));
      if (differing >= nearest) continue;
      nearest = differing;
      best = &other;
    }
    if (best != nullptr && 100 * nearest < 85 * second)
      pairs.push_back({{1.0 * corner.x, 1.0 * corner.y}, {1.0 * best->x, 1.0 * best->y}});
  }
  const Fit rough = fit_motion(pairs, {}, {.richest = Motion::similarity, .tolerance = 4, .samples = 1500});
  const Fit fit = fit_motion(pairs, rough.transform, {.tolerance = 3});
  if (fit.inliers < 5 || !is_plausible(fit.transform, frame.width, frame.height)) return std::nullopt;
  return fit.transform;
}

}  // namespace cairn::align
