#include "core/align/align.hpp"

#include <algorithm>
#include <array>

#include "core/align/matchers.hpp"

namespace cairn::align {
namespace {

/// Twice the size and a tenth more, so that a rough estimate of exactly half or twice still passes.
constexpr double kMostArea = 2.2 * 2.2;

std::array<Point, 4> corners(int width, int height) {
  return {{{0, 0}, {width - 1.0, 0}, {0, height - 1.0}, {width - 1.0, height - 1.0}}};
}

}  // namespace

Match match_frames(const Sketch& reference, const Sketch& frame, Alignment method,
                   const std::stop_token& stop) {
  switch (method) {
    case Alignment::stars: return match_stars(reference, frame, stop);
    case Alignment::shift: return match_pictures(reference, frame, Motion::shift, stop);
    case Alignment::none:
    case Alignment::automatic:
    case Alignment::features: break;
  }
  return match_pictures(reference, frame, Motion::homography, stop);
}

double largest_movement(const Transform& transform, int width, int height) {
  double largest = 0;
  for (const Point& corner : corners(width, height))
    largest = std::max(largest, distance(transform(corner), corner));
  return largest;
}

bool is_plausible(const Transform& transform, int width, int height) {
  return std::ranges::all_of(corners(width, height), [&](const Point& corner) {
    const Point at = transform(corner);
    const Point right = transform({corner.x + 1, corner.y});
    const Point below = transform({corner.x, corner.y + 1});
    const double area = (right.x - at.x) * (below.y - at.y) - (right.y - at.y) * (below.x - at.x);
    const double across = distance(at, right);
    const double down = distance(at, below);
    return area > 1 / kMostArea && area < kMostArea && area > 0.4 * (across * across + down * down);
  });
}

}  // namespace cairn::align
