#include "core/steps/geometry.hpp"

#include <algorithm>

namespace cairn {

void move_exactly(Sheet& sheet, const Transform& to_new, std::int64_t width, std::int64_t height) {
  const auto to_old = [back = to_new.inverse()](int scale) {
    Transform whole = at_scale(back, scale);
    for (double& entry : whole.matrix) entry = std::round(entry);
    return whole;
  };
  const auto run = [=](const PassWork& work) {
    std::array<int, 9> m{};
    std::ranges::copy(to_old(work.scale).matrix, m.begin());
    remake_layers(work, [&](const Plane& source, bool /*alpha*/) {
      return formula::Moved{source, {m[0], m[1], m[2]}, {m[3], m[4], m[5]}};
    });
  };
  sheet.move(to_new, width, height);
  sheet.add(Pass{run, [=](const Rect& area, int scale) { return landing_area(to_old(scale), area); }});
}

Transform at_scale(const Transform& transform, int scale) {
  if (scale == 1) return transform;
  const double middle = (scale - 1) / 2.0;
  const Transform enlarge{{1.0 * scale, 0, middle, 0, 1.0 * scale, middle, 0, 0, 1}};
  return enlarge.inverse().after(transform.after(enlarge));
}

Rect landing_area(const Transform& transform, const Rect& area) {
  Point low{1e9, 1e9};
  Point high{-1e9, -1e9};
  for (const int x : {area.x, area.right() - 1}) {
    for (const int y : {area.y, area.bottom() - 1}) {
      const Point corner = transform({1.0 * x, 1.0 * y});
      low = {std::min(low.x, std::floor(corner.x)), std::min(low.y, std::floor(corner.y))};
      high = {std::max(high.x, std::ceil(corner.x)), std::max(high.y, std::ceil(corner.y))};
    }
  }
  return {static_cast<int>(low.x), static_cast<int>(low.y), static_cast<int>(high.x - low.x) + 1,
          static_cast<int>(high.y - low.y) + 1};
}

void remake_layers(const PassWork& work, const std::function<formula::Any(const Plane&, bool)>& formula) {
  work.change_channels([&](const Plane& source, std::size_t /*channel*/) { return formula(source, false); });
  HeldPlane& alpha = work.layers.alpha;
  if (alpha.plane) alpha = work.compute(formula(alpha.plane, true), work.area);
}

}  // namespace cairn
