#include "core/align/lens.hpp"

#include <algorithm>
#include <cmath>

#include "core/align/linear_fit.hpp"
#include "core/align/patches.hpp"
#include "core/align/star_patterns.hpp"
#include "core/image/maths.hpp"

namespace cairn::align {
namespace {

constexpr std::size_t kFewestLensPairs = 25;
/// With less movement than this share of the frame, no lens shifts a point by a tenth of a pixel more.
constexpr double kLeastLensMovement = 0.002;

/// From the reference's pixels to the frame's.
class LensModel {
 public:
  LensModel(const Transform& to_frame, int width, int height)
      : size_(maths::hypot(width, height) / 2),
        to_pixels_{{size_, 0, (width - 1) / 2.0, 0, size_, (height - 1) / 2.0, 0, 0, 1}},
        from_pixels_(to_pixels_.inverse()) {
    std::copy_n(from_pixels_.after(to_frame).after(to_pixels_).matrix.begin(), kFirstRadial, terms_.begin());
  }

  Point operator()(const Point& pixel) const {
    const auto [a, b, c, d, e, f, g, h, k1, k2, k3, centre_x, centre_y] = terms_;
    const auto growth = [&, k = std::array{k1, k2, k3}](double squared) {
      return 1 + ((k[2] * squared + k[1]) * squared + k[0]) * squared;
    };
    const Point own = from_pixels_(pixel);
    const Point from{own.x - centre_x, own.y - centre_y};
    const double straight = growth(from.x * from.x + from.y * from.y);
    const Point moved =
        Transform{{a, b, c, d, e, f, g, h, 1}}({from.x * straight + centre_x, from.y * straight + centre_y});
    const Point to{moved.x - centre_x, moved.y - centre_y};
    // Newton's method for the share of that radius which the lens shows it at.
    double share = 1 / straight;
    for (int round = 0; round < 5; ++round) {
      const double squared = share * share * (to.x * to.x + to.y * to.y);
      share -= (share * growth(squared) - 1) /
               std::max(1 + ((7 * k3 * squared + 5 * k2) * squared + 3 * k1) * squared, 0.2);
    }
    return to_pixels_({to.x * share + centre_x, to.y * share + centre_y});
  }

  /// One of Gauss and Newton's steps, in which pairs that miss by much more than `tolerance` hardly count.
  void improve(std::span<const Pair> pairs, double tolerance) {
    constexpr double kNudge = 1e-6;
    std::vector<double> rows;
    std::vector<double> wanted;
    for (const Pair& pair : pairs) {
      const Point at = (*this)(pair.from);
      const double miss = distance(at, pair.to) / tolerance;
      const double weight = 1 / (tolerance * (1 + miss * miss));
      rows.resize(rows.size() + 2 * kTerms);
      for (std::size_t term = 0; term < kTerms; ++term) {
        LensModel nudged = *this;
        nudged.terms_[term] += kNudge;
        const Point there = nudged(pair.from);
        rows[rows.size() - 2 * kTerms + term] = weight * (there.x - at.x) / kNudge;
        rows[rows.size() - kTerms + term] = weight * (there.y - at.y) / kNudge;
      }
      wanted.insert(wanted.end(), {weight * (pair.to.x - at.x), weight * (pair.to.y - at.y)});
    }
    // What real lenses have, for the terms that the pairs leave open.
    constexpr std::array kUsual{0.3, 0.05, 0.02, 0.03, 0.03};
    for (std::size_t term = kFirstRadial; term < kTerms; ++term) {
      rows.resize(rows.size() + kTerms);
      rows[rows.size() - kTerms + term] = 1 / kUsual.at(term - kFirstRadial);
      wanted.push_back(-terms_[term] / kUsual.at(term - kFirstRadial));
    }
    const std::vector<double> steps = fit_linear(rows, wanted, kTerms);
    for (std::size_t term = 0; term < kTerms; ++term) terms_[term] += steps[term];
  }

 private:
  static constexpr std::size_t kFirstRadial = 8;
  static constexpr std::size_t kTerms = 13;

  double size_;
  Transform to_pixels_;
  Transform from_pixels_;
  std::array<double, kTerms> terms_{};
};

std::vector<Pair> stars_that_meet(const Sketch& reference, const StarMap& frame, const LensModel& lens,
                                  double reach) {
  std::vector<Pair> pairs;
  for (const Star& star : reference.stars) {
    if (const Star* other = frame.nearest(lens(star.centre), reach))
      pairs.push_back({star.centre, other->centre});
  }
  return pairs;
}

std::vector<Pair> patches_that_meet(const Sketch& reference, const Sketch& frame, const Transform& to_frame) {
  constexpr int kReach = 5;
  const std::size_t index = reference.level_within(1600);
  const Level& level = reference.levels[index];
  const Transform within = level.to_frame().inverse().after(to_frame).after(level.to_frame());
  std::vector<Pair> pairs = Patches(level, true).find(frame.levels[index].raster, within, kReach).pairs;
  // One that lies along an edge may have slid along it.
  std::erase_if(pairs, [](const Pair& pair) {
    const auto& [xx, xy, yy] = pair.certainty;
    return xx * yy - xy * xy < 0.1 * (xx + yy) * (xx + yy);
  });
  for (Pair& pair : pairs) pair = {level.to_frame()(pair.from), level.to_frame()(pair.to)};
  return pairs;
}

template <class Mapping>
double usual_miss(std::span<const Pair> pairs, const Mapping& mapping) {
  std::vector<float> misses;
  for (const Pair& pair : pairs) misses.push_back(static_cast<float>(distance(mapping(pair.from), pair.to)));
  return quantile(misses, 0.75);
}

}  // namespace

MeshNode as_node(double x, double y) {
  const auto steps = [](double shift) {
    return static_cast<std::int16_t>(
        std::isfinite(shift) ? std::clamp(std::round(shift / MeshNode::kStep), -32000.0, 32000.0) : 0);
  };
  return {steps(x), steps(y)};
}

Shared<Mesh> find_lens_mesh(const Sketch& reference, const Sketch& frame, const Transform& to_reference,
                            Alignment method) {
  const int side = std::max(reference.width, reference.height);
  const bool by_stars = method == Alignment::stars;
  if (largest_movement(to_reference, frame.width, frame.height) <
      (by_stars ? 1 : 5) * kLeastLensMovement * side)
    return {};
  const Transform to_frame = to_reference.inverse();
  LensModel lens(to_frame, reference.width, reference.height);
  const StarMap stars(frame.stars);
  std::vector<Pair> pairs = by_stars ? std::vector<Pair>() : patches_that_meet(reference, frame, to_frame);
  // Each round reaches stars further out.
  const double reach = std::max(3.0, reference.quality.star_width.value_or(0));
  for (const double slack : {2.0, 2.0, 2.0, 1.5, 1.0, 0.7, 0.5}) {
    if (by_stars) pairs = stars_that_meet(reference, stars, lens, slack * reach);
    if (pairs.size() < kFewestLensPairs) return {};
    const double miss = usual_miss(pairs, lens);
    if (miss < kCloseEnough && slack == 2 && usual_miss(pairs, to_frame) < kCloseEnough) return {};
    lens.improve(pairs, std::max(2 * miss, 0.05));
  }
  const double plain = usual_miss(pairs, to_frame);
  const double bent = usual_miss(pairs, lens);
  if (!(bent < 0.7 * plain && plain - bent > kCloseEnough / 2)) return {};

  Mesh mesh{
      Lattice::over({0, 0, reference.width, reference.height}, std::clamp(side / 48, 8, kWidestSpacing))};
  double farthest = 0;
  for (int row = 0; row < mesh.lattice.rows; ++row) {
    for (int column = 0; column < mesh.lattice.columns; ++column) {
      const Point node{1.0 * column * mesh.lattice.spacing, 1.0 * row * mesh.lattice.spacing};
      const Point bent_to = lens(node);
      mesh.nodes[mesh.lattice.index(column, row)] =
          as_node(bent_to.x - to_frame(node).x, bent_to.y - to_frame(node).y);
      if (!(distance(bent_to, to_frame(node)) <= farthest)) farthest = distance(bent_to, to_frame(node));
    }
  }
  return farthest > 3 * kCloseEnough && farthest < 0.1 * side ? Shared(std::move(mesh)) : Shared<Mesh>();
}

}  // namespace cairn::align
