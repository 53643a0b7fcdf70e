#include "core/align/common_area.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/image/maths.hpp"

namespace cairn::align {
namespace {

/// The covered pixels of a row.
struct Run {
  int first = 0;
  int last = 0;
};

/// Keeps the pixels where across × x + down × y + rest is not negative.
void cut(std::vector<Run>& rows, double across, double down, double rest) {
  for (std::size_t y = 0; y < rows.size(); ++y) {
    Run& run = rows[y];
    const double at_zero = down * static_cast<double>(y) + rest;
    if (across * run.first + at_zero >= 0 && across * run.last + at_zero >= 0) continue;
    if (across * run.first + at_zero < 0 && across * run.last + at_zero < 0) {
      run.last = run.first - 1;
    } else if (across > 0) {
      run.first = std::max(run.first, static_cast<int>(std::ceil(-at_zero / across)));
    } else {
      run.last = std::min(run.last, static_cast<int>(std::floor(-at_zero / across)));
    }
  }
}

}  // namespace

std::array<HalfPlane, 4> edges_of(const Transform& to_reference, int width, int height) {
  // The warp covers a frame's outer pixels to their far edges. This stays clear of its rounding there.
  constexpr double kOverhang = 0.25;
  const auto m = to_reference.inverse().matrix;
  std::array<HalfPlane, 4> edges;
  for (const auto& [axis, side] : {std::pair(0, width), std::pair(1, height)}) {
    const int row = 3 * axis;
    const double far = side - 1 + kOverhang;
    edges[axis] = {m[row] + kOverhang * m[6], m[row + 1] + kOverhang * m[7], m[row + 2] + kOverhang * m[8]};
    edges[axis + 2] = {far * m[6] - m[row], far * m[7] - m[row + 1], far * m[8] - m[row + 2]};
  }
  return edges;
}

Rect common_area(std::span<const Transform> to_reference, int width, int height,
                 const std::stop_token& stop) {
  std::vector<HalfPlane> edges;
  for (const Transform& transform : to_reference)
    std::ranges::copy(edges_of(transform, width, height), std::back_inserter(edges));
  return largest_rectangle(edges, width, height, stop);
}

Rect well_covered_area(std::vector<Transform> to_reference, int width, int height,
                       const std::stop_token& stop) {
  const auto displacement = [&](const Transform& transform) {
    double furthest = 0;
    for (const Point corner : {Point{0, 0}, Point{width - 1.0, height - 1.0}})
      furthest =
          std::max(furthest, maths::hypot(transform(corner).x - corner.x, transform(corner).y - corner.y));
    return furthest;
  };
  std::ranges::stable_sort(to_reference, {}, displacement);
  Rect area;
  for (std::size_t tenths = 10; tenths >= 5; --tenths) {
    const std::size_t count = divide_up<std::size_t>(to_reference.size() * tenths, 10);
    area = common_area(std::span(to_reference).first(count), width, height, stop);
    if (4 * area.pixels() >= 3 * std::int64_t{width} * height) break;
  }
  return 3 * area.pixels() >= std::int64_t{width} * height ? area : Rect{0, 0, width, height};
}

Rect largest_rectangle(std::span<const HalfPlane> limits, int width, int height,
                       const std::stop_token& stop) {
  std::vector<Run> rows(height, {0, width - 1});
  for (const HalfPlane& limit : limits) cut(rows, limit.across, limit.down, limit.rest);
  // The covered region is convex, so a rectangle lies in it if its top and bottom rows do.
  Rect best;
  for (int top = 0; top < height; ++top) {
    throw_if_cancelled(stop);
    const std::int64_t widest = rows[top].last - rows[top].first + 1;
    for (int bottom = height - 1; bottom >= top && widest * (bottom - top + 1) > best.pixels(); --bottom) {
      const int first = std::max(rows[top].first, rows[bottom].first);
      const Rect area{first, top, std::min(rows[top].last, rows[bottom].last) - first + 1, bottom - top + 1};
      if (area.pixels() > best.pixels()) best = area;
    }
  }
  return best;
}

}  // namespace cairn::align
