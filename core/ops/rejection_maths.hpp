#pragma once

#include "core/ops/methods.hpp"
#include "core/ops/pixel_maths.hpp"

// Which of one pixel's samples the rejecting methods keep, written once for both back ends. `Sorted` gives
// the samples in rising order through operator[], as doubles; Sorted::kWhole says that they are integers.

namespace cairn {

/// The sum of some samples' distances from `origin`, and of their squares. Exact for integer samples.
struct Moments {
  double origin = 0;
  double sum = 0;
  double squares = 0;

  CAIRN_SHARED void add(double sample, double sign = 1) {
    const double distance = sample - origin;
    sum += sign * distance;
    squares += sign * (distance * distance);
  }
};

/// The smallest spread that `robust` believes in, by brightness, for one channel.
struct NoiseFloor {
  static constexpr int kBins = 16;
  static constexpr float kFloatStep = 1.0F / (1 << 22);

  float lowest = 0;
  /// Bins grow with the square root of brightness, as photon noise does.
  float gain = 0;
  float spreads[kBins] = {};

  CAIRN_SHARED int bin(float level) const {
    const float position = (level - lowest) * gain;
    return static_cast<int>(smaller(sqrtf(position > 0 ? position : 0), float{kBins - 1}));
  }
  CAIRN_SHARED double at(double level) const {
    return larger<double>(spreads[bin(static_cast<float>(level))], fabs(level) * kFloatStep);
  }
};

struct Thresholds {
  double low = 3;
  double high = 3;
};

/// The sorted samples from `first` up to `end` are kept. They were judged by `centre` and `spread`.
struct Verdict {
  int first = 0;
  int end = 0;
  /// Their sum, for integer samples.
  double total = 0;
  double centre = 0;
  double spread = 0;
};

template <class Sorted>
CAIRN_SHARED double twice_median(const Sorted& sorted, int first, int end) {
  return sorted[(first + end - 1) >> 1] + sorted[(first + end) >> 1];
}

/// A run of the sorted samples, with moments that follow as its ends are peeled.
template <class Sorted>
struct Window {
  Sorted sorted;
  int first = 0;
  int end = 0;
  Moments moments = {};
  /// The largest that the squares have been since they were last added up.
  double peak = 0;

  CAIRN_SHARED int size() const { return end - first; }
  CAIRN_SHARED void drop_first() { moments.add(sorted[first++], -1); }
  CAIRN_SHARED void drop_last() { moments.add(sorted[--end], -1); }

  CAIRN_SHARED void add_up(double origin) {
    moments = {origin};
    for (int i = first; i < end; ++i) moments.add(sorted[i]);
    peak = moments.squares;
  }

  /// Taking a huge float away leaves mostly its rounding error, so the rest are then added up afresh.
  CAIRN_SHARED void steady() {
    if constexpr (!Sorted::kWhole) {
      if (moments.squares < peak / 4096) add_up(moments.origin);
    }
  }

  /// Moves the origin to the median, and returns it.
  CAIRN_SHARED double centre() {
    const double median = 0.5 * twice_median(sorted, first, end);
    const double shift = median - moments.origin;
    const double sum = moments.sum - size() * shift;
    peak = larger(peak, moments.squares);
    moments = {median, sum, moments.squares - shift * (moments.sum + sum)};
    steady();
    return median;
  }

  /// The variance, times the size squared.
  CAIRN_SHARED double scaled_variance() const {
    return larger(0.0, size() * moments.squares - moments.sum * moments.sum);
  }

  CAIRN_SHARED void drop_beyond(double low, double high) {
    while (first < end && sorted[first] < low) drop_first();
    while (first < end && sorted[end - 1] > high) drop_last();
  }

  CAIRN_SHARED Verdict verdict(double middle, double spread) const {
    return {first, end, moments.sum + size() * moments.origin, middle, spread};
  }
};

/// Leaves infinities out of a window, unless it holds nothing else. False if so, or if it is empty.
template <class Sorted>
CAIRN_SHARED bool keep_finite(Window<Sorted>& window) {
  int first = window.first;
  int end = window.end;
  if constexpr (!Sorted::kWhole) {
    while (first < end && std::isinf(window.sorted[first])) ++first;
    while (first < end && std::isinf(window.sorted[end - 1])) --end;
  }
  if (first == end) return false;
  window.first = first;
  window.end = end;
  return true;
}

inline constexpr int kMostPasses = 5;

/// As in astropy, the last pass's bounds judge every sample again, and a pass that leaves nothing undoes all.
template <class Sorted>
CAIRN_SHARED Verdict clip_by_sigma(const Window<Sorted>& all, const Thresholds& thresholds) {
  Window<Sorted> window = all;
  double centre = 0;
  double size = 0;
  double variance = 0;
  // Comparing squares needs no root, which keeps a sample exactly on the bound.
  const auto beyond = [&](double distance, double threshold) {
    const double scaled = distance * size;
    return scaled * fabs(scaled) > threshold * threshold * variance;
  };
  for (int pass = 0; pass < kMostPasses && window.size() != size; ++pass) {
    centre = window.centre();
    size = window.size();
    variance = window.scaled_variance();
    while (window.size() > 0 && beyond(centre - all.sorted[window.first], thresholds.low))
      window.drop_first();
    while (window.size() > 0 && beyond(all.sorted[window.end - 1] - centre, thresholds.high))
      window.drop_last();
    if (window.size() == 0) return all.verdict(centre, sqrt(variance) / size);
  }
  while (window.first > all.first && !beyond(centre - all.sorted[window.first - 1], thresholds.low))
    window.moments.add(all.sorted[--window.first]);
  while (window.end < all.end && !beyond(all.sorted[window.end] - centre, thresholds.high))
    window.moments.add(all.sorted[window.end++]);
  return window.verdict(centre, sqrt(variance) / size);
}

/// The window is centred. Clamping never lets go again, so the clamped copy is an inner window and two
/// counts.
template <class Sorted>
CAIRN_SHARED double winsorized_spread(const Window<Sorted>& window) {
  constexpr int kMostSteps = 50;
  constexpr double kReach = 1.5;
  constexpr double kCorrection = 1.134;
  constexpr double kSettled = 0.0005;

  const double size = window.size();
  const double per_pair = 1 / (size * (size - 1));
  const double centre = window.moments.origin;
  double spread = sqrt(window.scaled_variance() * per_pair);
  double reach = kReach * spread;
  Window<Sorted> inner = window;
  for (int step = 0; step < kMostSteps; ++step) {
    reach = smaller(reach, kReach * spread);
    inner.drop_beyond(centre - reach, centre + reach);
    inner.steady();
    const int lows = inner.first - window.first;
    const int highs = window.end - inner.end;
    const double sum = inner.moments.sum + (highs - lows) * reach;
    const double squares = inner.moments.squares + (highs + lows) * (reach * reach);
    const double before = spread;
    spread = kCorrection * sqrt(larger(0.0, size * squares - sum * sum) * per_pair);
    if (fabs(spread - before) <= kSettled * before) break;
  }
  return spread;
}

template <class Sorted>
CAIRN_SHARED Verdict clip_by_winsor(Window<Sorted> window, const Thresholds& thresholds) {
  constexpr int kFewest = 3;
  double centre = 0;
  double spread = 0;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    centre = window.centre();
    if (window.size() <= kFewest) break;
    spread = winsorized_spread(window);
    Window<Sorted> next = window;
    next.drop_beyond(centre - thresholds.low * spread, centre + thresholds.high * spread);
    if (next.size() == window.size() || next.size() < kFewest) break;
    window = next;
  }
  return window.verdict(centre, spread);
}

/// How far from `centre` one has to look to take in more than half of the window.
template <class Sorted>
CAIRN_SHARED double majority_reach(const Window<Sorted>& window, double centre) {
  const int majority = window.size() / 2 + 1;
  int first = window.first;
  for (int last = window.end - majority; first < last;) {
    const int middle = (first + last) >> 1;
    const bool further_on = centre - window.sorted[middle] > window.sorted[middle + majority] - centre;
    first = further_on ? middle + 1 : first;
    last = further_on ? last : middle;
  }
  return larger(centre - window.sorted[first], window.sorted[first + majority - 1] - centre);
}

inline constexpr int kRobustPasses = 2;
inline constexpr double kReachToSpread = 1.4826;
/// Outliers among few samples swell that reach by up to this many noises over the root of their number.
inline constexpr float kRobustSwelling = 8;

/// Never drops half of the samples. The spread is the median distance from the median, but no less than the
/// stack's noise.
template <class Sorted>
CAIRN_SHARED Verdict clip_robustly(Window<Sorted> window, const Thresholds& thresholds,
                                   const NoiseFloor& floor) {
  const int all = window.size();
  const double swelling = kRobustSwelling / sqrtf(static_cast<float>(all));
  double centre = 0;
  double spread = 0;
  for (int pass = 0; pass < kRobustPasses; ++pass) {
    centre = 0.5 * twice_median(window.sorted, window.first, window.end);
    const double reach = majority_reach(window, centre);
    const double noise = floor.at(centre);
    const double own = kReachToSpread * reach;
    spread = larger(noise, smaller(own, larger(2 * noise, own - swelling * noise)));
    Window<Sorted> next = window;
    while (centre - next.sorted[next.first] > larger(reach, thresholds.low * spread)) next.drop_first();
    while (next.sorted[next.end - 1] - centre > larger(reach, thresholds.high * spread)) next.drop_last();
    if (next.size() == window.size() || 2 * next.size() <= all) break;
    window = next;
  }
  return window.verdict(centre, spread);
}

/// The window has the finite samples and their moments.
template <class Sorted>
CAIRN_SHARED Verdict judge(StackMethod method, const Window<Sorted>& window, const Thresholds& thresholds,
                           const NoiseFloor* floor) {
  if (method == StackMethod::sigma) return clip_by_sigma(window, thresholds);
  if (method == StackMethod::winsor) return clip_by_winsor(window, thresholds);
  return clip_robustly(window, thresholds, *floor);
}

}  // namespace cairn
