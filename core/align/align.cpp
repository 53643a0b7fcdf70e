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

/// Patches are the more exact, but a small planet gives few, and they may hold on to the sensor's pattern.
Match match_by_shifting(const Sketch& reference, const Sketch& frame, const std::stop_token& stop) {
  Match patches = match_pictures(reference, frame, Motion::shift, stop);
  if (patches.turned) return patches;
  Match body = match_body(reference, frame, stop);
  if (!body.transform) return patches;
  const bool agree =
      patches.transform && !patches.rough &&
      distance((*patches.transform)({}), (*body.transform)({})) < reference.levels.front().scale;
  return agree ? patches : body;
}

}  // namespace

Match match_frames(const Sketch& reference, const Sketch& frame, Alignment method,
                   const std::stop_token& stop) {
  switch (method) {
    case Alignment::nightscape:
    case Alignment::comet:
    case Alignment::stars: return match_stars(reference, frame, stop);
    case Alignment::shift: return match_by_shifting(reference, frame, stop);
    case Alignment::none:
    case Alignment::automatic:
    case Alignment::local:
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
