#include "core/ops/stroke.hpp"

#include <algorithm>
#include <cmath>

#include "core/ops/warp_plan.hpp"

namespace cairn {

Rect Stroke::reach() const {
  Rect all;
  for (const Spot& spot : path) all = joined(all, {spot.x, spot.y, 1, 1});
  return all.grown(radius);
}

std::vector<float> Stroke::coverage(const Rect& area) const {
  std::vector<float> cover(area.pixels());
  for (std::size_t i = 0; i < path.size(); ++i) {
    const Spot from = path[i > 0 ? i - 1 : 0];
    const Spot to = path[i];
    const Rect near = joined({from.x, from.y, 1, 1}, {to.x, to.y, 1, 1}).grown(radius).clipped(area);
    const double across = to.x - from.x;
    const double down = to.y - from.y;
    const double length = std::max(across * across + down * down, 1.0);
    for (int y = near.y; y < near.bottom(); ++y) {
      for (int x = near.x; x < near.right(); ++x) {
        const double along = std::clamp(((x - from.x) * across + (y - from.y) * down) / length, 0.0, 1.0);
        const double aside_x = x - from.x - along * across;
        const double aside_y = y - from.y - along * down;
        const double inward =
            std::clamp(2 - 2 * std::sqrt(aside_x * aside_x + aside_y * aside_y) / radius, 0.0, 1.0);
        float& own = cover[std::int64_t{y - area.y} * area.width + x - area.x];
        own = std::max(own, static_cast<float>(inward * inward * (3 - 2 * inward)));
      }
    }
  }
  return cover;
}

bool Stroke::operator==(const Stroke& other) const {
  return source == other.source && radius == other.radius &&
         std::ranges::equal(path, other.path,
                            [](Spot one, Spot two) { return one.x == two.x && one.y == two.y; });
}

}  // namespace cairn
