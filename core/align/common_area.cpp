#include "core/align/common_area.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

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

Rect common_area(std::span<const Transform> to_reference, int width, int height,
                 const std::stop_token& stop) {
  // The warp covers a frame's outer pixels to their far edges. This stays clear of its rounding there.
  constexpr double kOverhang = 0.25;
  std::vector<Run> rows(height, {0, width - 1});
  for (const Transform& transform : to_reference) {
    const auto m = transform.inverse().matrix;
    for (const auto& [row, side] : {std::pair(0, width), std::pair(3, height)}) {
      const double far = side - 1 + kOverhang;
      cut(rows, m[row] + kOverhang * m[6], m[row + 1] + kOverhang * m[7], m[row + 2] + kOverhang * m[8]);
      cut(rows, far * m[6] - m[row], far * m[7] - m[row + 1], far * m[8] - m[row + 2]);
    }
  }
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
