#pragma once

#include "core/ops/rejection_maths.hpp"
#include "gpu/kernels/vector.hpp"

// The rejection rules again, in floats, since most cards are many times slower at doubles. Each gives the
// exact rule's verdict, or none: it leaves room for its rounding, and gives up at a sample that lies within
// that room of a bound. `Sorted` gives finite samples in rising order through single(), as floats.

namespace cairn::gpu {

/// The samples from `first` up to `end` are kept.
struct QuickVerdict {
  int first = 0;
  int end = 0;
  bool sure = false;
};

/// Distances from the median of a run. They are taken from one of its middle samples, so their rounding
/// errors are in proportion to them, however bright the samples are.
template <class Sorted>
struct FromMedian {
  CAIRN_KERNEL FromMedian(const Sorted& samples, int first, int end)
      : sorted(samples),
        lower(samples.single((first + end - 1) >> 1)),
        upper(samples.single((first + end) >> 1)) {}

  CAIRN_KERNEL float operator()(int index) const {
    const float sample = sorted.single(index);
    return (sample <= lower ? sample - lower : sample - upper) +
           (sample <= lower ? -0.5F : 0.5F) * (upper - lower);
  }

  const Sorted& sorted;
  float lower;
  float upper;
};

/// Compares distances with bounds, and notes whether any came too close to tell.
struct CloseCalls {
  float room;
  bool any = false;

  CAIRN_KERNEL bool beyond(float distance, float bound) {
    // Near the ends of their range, floats lose more than the room allows for.
    const bool usable = bound > 1e-15F && bound < 1e15F;
    any |= !(usable && fabsf(distance - bound) > room * bound);
    return distance > bound;
  }
};

/// As clip_robustly().
template <class Sorted>
CAIRN_KERNEL QuickVerdict clip_robustly_in_floats(const Sorted& sorted, int count, float low, float high,
                                                  const NoiseFloor& floor) {
  const float swelling = kRobustSwelling / sqrtf(static_cast<float>(count));
  CloseCalls calls{1e-4F};
  int first = 0;
  int end = count;
  for (int pass = 0; pass < kRobustPasses; ++pass) {
    const FromMedian<Sorted> distance(sorted, first, end);
    const int majority = (end - first) / 2 + 1;
    int start = first;
    for (int last = end - majority; start < last;) {
      const int middle = (start + last) >> 1;
      const bool further_on = -distance(middle) > distance(middle + majority);
      start = further_on ? middle + 1 : start;
      last = further_on ? last : middle;
    }
    const float reach = larger(-distance(start), distance(start + majority - 1));
    const float centre = 0.5F * (distance.lower + distance.upper);
    calls.any |= !(fabsf(centre) < 1e30F) || (centre != 0 && fabsf(centre) < 1e-30F);
    const float noise = larger(floor.spreads[floor.bin(centre)], fabsf(centre) * NoiseFloor::kFloatStep);
    const float own = static_cast<float>(kReachToSpread) * reach;
    const float spread = larger(noise, smaller(own, larger(2 * noise, own - swelling * noise)));
    int next_first = first;
    int next_end = end;
    while (calls.beyond(-distance(next_first), larger(reach, low * spread))) ++next_first;
    while (calls.beyond(distance(next_end - 1), larger(reach, high * spread))) --next_end;
    if (next_end - next_first == end - first || 2 * (next_end - next_first) <= count) break;
    first = next_first;
    end = next_end;
  }
  return {first, end, !calls.any};
}

/// As clip_by_sigma(). More samples would add up more rounding than it has room for.
inline constexpr int kMostQuickSigmaSamples = 512;

template <class Sorted>
CAIRN_KERNEL QuickVerdict clip_by_sigma_in_floats(const Sorted& sorted, int count, float low, float high) {
  CloseCalls calls{1e-3F};
  int first = 0;
  int end = count;
  for (int pass = 0;; ++pass) {
    const FromMedian<Sorted> distance(sorted, first, end);
    const int size = end - first;
    float sum = 0;
    float squares = 0;
    for (int i = first; i < end; ++i) {
      const float away = distance(i);
      sum += away;
      squares += away * away;
    }
    // The mean lies within one deviation of the median, so this difference loses at most a bit.
    const float spread = sqrtf(static_cast<float>(size) * squares - sum * sum) / static_cast<float>(size);
    while (first < end && calls.beyond(-distance(first), low * spread)) ++first;
    while (first < end && calls.beyond(distance(end - 1), high * spread)) --end;
    if (first == end || calls.any) return {};
    if (end - first != size && pass + 1 < kMostPasses) continue;
    while (first > 0 && !calls.beyond(-distance(first - 1), low * spread)) --first;
    while (end < count && !calls.beyond(distance(end), high * spread)) ++end;
    return {first, end, !calls.any};
  }
}

}  // namespace cairn::gpu
