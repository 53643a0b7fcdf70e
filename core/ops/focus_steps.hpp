#pragma once

#include <variant>

#include "core/ops/pixel_maths.hpp"

// The focus merge's arithmetic, written once for both back ends. Planes are float unless said otherwise.
//
// A step does at<kEdge>(x, y) for each of its items, in any order. Away from the items' outermost rows and
// columns kEdge may be false, which drops the checks that keep a loop from being vectorised. planes() lists
// what it uses.

namespace cairn::focus {

/// An item is one sample of a plane of its own scale. Of a finer plane it is 2 × 2 samples.
enum class Scale : std::uint8_t { own, finer };
/// A step writes only its items' samples. It reads up to one item beyond them.
enum class Access : std::uint8_t { read, write, change };

CAIRN_SHARED float& sample(const Plane& plane, int x, int y) {
  return *plane.at<float>(x, y);
}

template <bool kEdge>
CAIRN_SHARED float clamped_sample(const Plane& plane, int x, int y) {
  if (!kEdge) return sample(plane, x, y);
  const Rect& area = plane.area;
  return sample(plane, smaller(larger(x, area.x), area.right() - 1),
                smaller(larger(y, area.y), area.bottom() - 1));
}

CAIRN_SHARED float binomial(float a, float b, float c, float d, float e) {
  return ((a + e) + 4 * (b + d) + 6 * c) * 0.0625F;
}

/// read(x, y) smoothed over the 5 × 5 finer samples around an item.
template <class Read>
CAIRN_SHARED float reduced(int x, int y, const Read& read) {
  const auto row = [&](int at) {
    return binomial(read(2 * x - 2, at), read(2 * x - 1, at), read(2 * x, at), read(2 * x + 1, at),
                    read(2 * x + 2, at));
  };
  return binomial(row(2 * y - 2), row(2 * y - 1), row(2 * y), row(2 * y + 1), row(2 * y + 2));
}

/// Calls use(x, y, value) for each of an item's samples within `fine`, with `coarse` smoothly enlarged.
template <bool kEdge, class Use>
CAIRN_SHARED void expand(const Plane& coarse, const Rect& fine, int x, int y, const Use& use) {
  struct Pair {
    float on;
    float between;
  };
  const auto pair = [](float before, float middle, float after) {
    return Pair{((before + after) + 6 * middle) * 0.125F, (middle + after) * 0.5F};
  };
  const auto row = [&](int at) {
    return pair(clamped_sample<kEdge>(coarse, x - 1, at), clamped_sample<kEdge>(coarse, x, at),
                clamped_sample<kEdge>(coarse, x + 1, at));
  };
  const Pair above = row(y - 1);
  const Pair middle = row(y);
  const Pair below = row(y + 1);
  const Pair left = pair(above.on, middle.on, below.on);
  const Pair right = pair(above.between, middle.between, below.between);
  const bool has_right = !kEdge || 2 * x + 1 < fine.right();
  const bool has_lower = !kEdge || 2 * y + 1 < fine.bottom();
  use(2 * x, 2 * y, left.on);
  if (has_right) use(2 * x + 1, 2 * y, right.on);
  if (has_lower) use(2 * x, 2 * y + 1, left.between);
  if (has_right && has_lower) use(2 * x + 1, 2 * y + 1, right.between);
}

/// Sets a plane to one value.
struct Fill {
  Plane target;
  float value = 0;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(target, Scale::own, Access::write);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    sample(target, x, y) = value;
  }
};

/// Takes in one channel of type T, and sets the coverage to 0 where its samples take no part.
template <class T>
struct Load {
  Plane samples;
  Plane target;
  Plane coverage;
  float gain = 1;
  float ceiling = 0;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(samples, Scale::own, Access::read);
    visit(target, Scale::own, Access::write);
    visit(coverage, Scale::own, Access::change);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    const auto value = static_cast<float>(*samples.at<T>(x, y));
    const float present = (value + value * 0 < ceiling) ? 1.0F : 0.0F;  // Not NaN, nor either infinity.
    sample(target, x, y) = present > 0 ? value * gain : 0;
    sample(coverage, x, y) *= present;
  }
};

/// Starts the coverage from alpha of type T.
template <class T>
struct Cover {
  Plane alpha;
  Plane coverage;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(alpha, Scale::own, Access::read);
    visit(coverage, Scale::own, Access::write);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    sample(coverage, x, y) = *alpha.at<T>(x, y) == 0 ? 0.0F : 1.0F;
  }
};

/// Keeps the lowest and the highest value that any frame had, and zeroes what is not covered.
struct Bound {
  Plane values;
  Plane coverage;
  Plane low;
  Plane high;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(values, Scale::own, Access::change);
    visit(coverage, Scale::own, Access::read);
    visit(low, Scale::own, Access::change);
    visit(high, Scale::own, Access::change);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    const float value = sample(values, x, y);
    const float seen = sample(coverage, x, y) > 0 ? value : missing_float();
    sample(values, x, y) = value * sample(coverage, x, y);
    sample(low, x, y) = smaller(sample(low, x, y), seen);
    sample(high, x, y) = larger(sample(high, x, y), seen);
  }
};

/// Halves a plane's size.
struct Reduce {
  Plane fine;
  Plane coarse;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(fine, Scale::finer, Access::read);
    visit(coarse, Scale::own, Access::write);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    sample(coarse, x, y) =
        reduced(x, y, [&](int column, int row) { return clamped_sample<kEdge>(fine, column, row); });
  }
};

/// The same over the covered samples alone, so that a hole or a border is not taken for an edge. The finest
/// level is zero where it is not covered, and needs no coverage of its own.
template <bool kFinest>
struct ReduceCovered {
  Plane fine;
  Plane fine_coverage;
  Plane coarse;
  Plane coarse_coverage;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(fine, Scale::finer, Access::read);
    if (!kFinest) visit(fine_coverage, Scale::finer, Access::read);
    visit(coarse, Scale::own, Access::write);
    visit(coarse_coverage, Scale::own, Access::read);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    const float sum = reduced(x, y, [&](int column, int row) {
      const float weight = kFinest ? 1 : clamped_sample<kEdge>(fine_coverage, column, row);
      return clamped_sample<kEdge>(fine, column, row) * weight;
    });
    sample(coarse, x, y) = sum / larger(sample(coarse_coverage, x, y), 1e-30F);
  }
};

/// target = keep × fine + take × the enlarged coarse plane. The target may be the fine plane.
struct Mix {
  Plane coarse;
  Plane fine;
  Plane target;
  float keep = 1;
  float take = 1;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(coarse, Scale::own, Access::read);
    visit(fine, Scale::finer, Access::read);
    visit(target, Scale::finer, Access::write);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    expand<kEdge>(coarse, target.area, x, y, [&](int column, int row, float enlarged) {
      sample(target, column, row) = keep * sample(fine, column, row) + take * enlarged;
    });
  }
};

/// Adds the square of one channel's detail to the score.
struct Measure {
  Plane detail;
  Plane coverage;
  Plane score;
  float weight = 1;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(detail, Scale::own, Access::read);
    visit(coverage, Scale::own, Access::read);
    visit(score, Scale::own, Access::change);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    constexpr float kMost = 1e34F;  // Sums of these stay finite.
    const float value = sample(detail, x, y);
    sample(score, x, y) += weight * sample(coverage, x, y) * smaller(kMost, value * value);
  }
};

/// Detail depends on the next level too, so where it is covered at all it takes that level's coverage.
struct Inherit {
  Plane coarse;
  Plane coverage;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(coarse, Scale::own, Access::read);
    visit(coverage, Scale::finer, Access::change);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    expand<kEdge>(coarse, coverage.area, x, y, [&](int column, int row, float enlarged) {
      float& own = sample(coverage, column, row);
      own = own > 0 ? enlarged : 0;
    });
  }
};

/// Turns a frame's score into its share of a running mean, in which weights are a power of the scores. They
/// are kept relative to the best score so far, since the power itself would overflow.
template <bool kFinest>
struct Weigh {
  Plane score;
  Plane coverage;
  Plane best;
  Plane total;
  /// Only on the finest level.
  Plane depth;
  float frame = 0;
  /// How soon missing coverage spoils a score.
  float strictness = 0;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(score, Scale::own, Access::change);
    visit(coverage, Scale::own, Access::read);
    visit(best, Scale::own, Access::change);
    visit(total, Scale::own, Access::change);
    if (kFinest) visit(depth, Scale::own, Access::change);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    constexpr float kLeastScore = 1e-28F;
    constexpr float kLeastRatio = 1e-3F;  // Its powers stay clear of denormal numbers, which are slow.
    const float covered = sample(coverage, x, y);
    const float gap = (1 - covered) * strictness;
    const float doubt = (1 + gap * gap) * (1 + gap * gap);
    const float trusted = (sample(score, x, y) + kLeastScore) / doubt;
    const float own = covered > 0 ? trusted : 0;
    const float rival = sample(best, x, y);
    const float ratio = larger(kLeastRatio, smaller(own, rival) / larger(own, rival));
    const float fourth = (ratio * ratio) * (ratio * ratio);
    // Noise sways the finest scores most, so there the mean is softer.
    const float power = kFinest ? fourth : fourth * fourth;
    const float weight = (own > rival ? 1 : power) * (covered > 0 ? 1.0F : 0.0F);
    const float sum = sample(total, x, y) * (own > rival ? power : 1) + weight;
    if constexpr (kFinest) {
      const float sharpest = sample(depth, x, y);
      sample(depth, x, y) = own > rival ? frame : sharpest;
    }
    sample(best, x, y) = larger(own, rival);
    sample(total, x, y) = sum;
    sample(score, x, y) = weight / larger(sum, 1.0F);
  }
};

struct Blend {
  Plane detail;
  Plane share;
  Plane mean;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(detail, Scale::own, Access::read);
    visit(share, Scale::own, Access::read);
    visit(mean, Scale::own, Access::change);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    float& kept = sample(mean, x, y);
    kept += sample(share, x, y) * (sample(detail, x, y) - kept);
  }
};

/// Levels from different frames can add up to what no frame had, which shows as a ring around edges.
struct Clamp {
  Plane low;
  Plane high;
  Plane values;

  template <class Visit>
  void planes(const Visit& visit) {
    visit(low, Scale::own, Access::read);
    visit(high, Scale::own, Access::read);
    visit(values, Scale::own, Access::change);
  }
  template <bool kEdge>
  CAIRN_SHARED void at(int x, int y) const {
    const float lowest = sample(low, x, y);
    const float highest = sample(high, x, y);
    const float value = smaller(larger(lowest, sample(values, x, y)), highest) + 0.0F;
    sample(values, x, y) = lowest <= highest ? value : missing_float();
  }
};

using AnyStep =
    std::variant<Fill, Load<std::uint8_t>, Load<std::uint16_t>, Load<float>, Cover<std::uint8_t>,
                 Cover<std::uint16_t>, Cover<float>, Bound, Reduce, ReduceCovered<true>, ReduceCovered<false>,
                 Mix, Measure, Inherit, Weigh<true>, Weigh<false>, Blend, Clamp>;

}  // namespace cairn::focus
