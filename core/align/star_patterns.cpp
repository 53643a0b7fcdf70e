// Triangle matching: Groth, "A pattern-matching algorithm for two-dimensional coordinate lists", 1986.

#include "core/align/star_patterns.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/align/fit.hpp"

namespace cairn::align {
namespace {

using Complex = std::complex<double>;

constexpr std::size_t kProposals = 4;
/// How far off a corner may be, in pixels.
constexpr double kSlack = 1.5;

struct Triangle {
  Complex apex;
  /// From the apex to the farther corner.
  Complex side;
  /// The other side over that one, which turning and scaling leave alone.
  Complex shape;
};

/// Sorted by the real part of their shape.
std::vector<Triangle> triangles(std::span<const Star> stars) {
  const std::size_t neighbours = stars.size() <= 16 ? 8 : 5;
  std::vector<Triangle> found;
  std::vector<Complex> sides;
  for (const Star& star : stars) {
    const Complex apex(star.centre.x, star.centre.y);
    sides.clear();
    for (const Star& other : stars) {
      const Complex side = Complex(other.centre.x, other.centre.y) - apex;
      if (std::norm(side) > 25) sides.push_back(side);
    }
    const std::size_t count = std::min(neighbours, sides.size());
    std::ranges::partial_sort(sides, sides.begin() + static_cast<std::ptrdiff_t>(count), {},
                              [](Complex side) { return std::norm(side); });
    for (std::size_t far = 1; far < count; ++far) {
      for (std::size_t near = 0; near < far; ++near)
        found.push_back({apex, sides[far], sides[near] / sides[far]});
    }
  }
  std::ranges::stable_sort(found, {}, [](const Triangle& triangle) { return triangle.shape.real(); });
  return found;
}

}  // namespace

StarMap::StarMap(std::span<const Star> stars) : stars_(stars.begin(), stars.end()) {
  std::ranges::stable_sort(stars_, {}, [](const Star& star) { return star.centre.x; });
}

const Star* StarMap::nearest(Point point, double reach) const {
  const Star* best = nullptr;
  auto star =
      std::ranges::lower_bound(stars_, point.x - reach, {}, [](const Star& one) { return one.centre.x; });
  for (; star != stars_.end() && star->centre.x <= point.x + reach; ++star) {
    if (std::abs(star->centre.y - point.y) > reach) continue;
    if (const double apart = distance(star->centre, point); apart <= reach) {
      reach = apart;
      best = &*star;
    }
  }
  return best;
}

std::vector<Transform> match_triangles(std::span<const Star> from, std::span<const Star> to, double area) {
  const std::vector<Triangle> targets = triangles(to);
  const StarMap map(to);
  const double crowding = std::numbers::pi * static_cast<double>(to.size()) / area;
  std::vector<std::pair<double, Transform>> scored;
  int convincing = 0;
  for (const Triangle& triangle : triangles(from)) {
    const double length = std::sqrt(std::norm(triangle.side));
    const double slack = std::min(0.004 + kSlack / length, 0.04);
    auto target = std::ranges::lower_bound(targets, triangle.shape.real() - slack, {},
                                           [](const Triangle& one) { return one.shape.real(); });
    for (; target != targets.end() && target->shape.real() < triangle.shape.real() + slack; ++target) {
      if (std::norm(target->shape - triangle.shape) > slack * slack) continue;
      const Complex turn = target->side / triangle.side;
      if (std::norm(turn) < 0.25 || std::norm(turn) > 4) continue;
      const Complex shift = target->apex - turn * triangle.apex;
      const Transform transform{
          {turn.real(), -turn.imag(), shift.real(), turn.imag(), turn.real(), shift.imag(), 0, 0, 1}};

      // The transform's error grows away from the triangle, so distant stars get a wider radius, and count
      // less as chance pairs more of them.
      double score = 0;
      for (const Star& star : from) {
        const double away = distance(star.centre, {triangle.apex.real(), triangle.apex.imag()});
        const double reach = kSlack * (1 + away / length);
        const double chance = crowding * reach * reach;
        if (chance < 0.3)
          score += map.nearest(transform(star.centre), reach) != nullptr ? 1 - chance : -chance;
      }
      scored.emplace_back(score, transform);
      convincing += score > 12 ? 1 : 0;
    }
    if (convincing > 40) break;
  }
  std::ranges::stable_sort(scored, std::greater(), [](const auto& one) { return one.first; });
  std::vector<Transform> best;
  for (std::size_t i = 0; i < std::min(scored.size(), kProposals); ++i) best.push_back(scored[i].second);
  return best;
}

}  // namespace cairn::align
