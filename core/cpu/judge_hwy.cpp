#include "core/cpu/judge_hwy.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "core/ops/sorting_network.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/judge_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef CAIRN_JUDGE_LANE
#define CAIRN_JUDGE_LANE
namespace cairn::cpu {

/// One pixel of a sorted group.
template <class Key>
struct SortedLane {
  static constexpr bool kWhole = std::is_integral_v<Key>;
  static constexpr int kLanes = kSortRowBytes / sizeof(Key);

  const Key* first;

  double operator[](int index) const { return first[std::ptrdiff_t{index} * kLanes]; }
};

/// What the vector loops find out about a group.
template <class Key>
struct Group {
  static constexpr int kLanes = SortedLane<Key>::kLanes;

  Key* rows;
  std::uint32_t counts[kLanes];
  /// Not 0 where the method surely keeps every sample.
  std::uint32_t clean[kLanes];
};

/// Scalar work, which gains nothing from being compiled for each instruction set.
void judge_group(const CombineTile& tile, int channel, std::int64_t first, int count,
                 const Group<std::uint16_t>& group);
void judge_group(const CombineTile& tile, int channel, std::int64_t first, int count,
                 const Group<float>& group);
void sort_each_lane(std::uint16_t* rows, int frames);
void sort_each_lane(float* rows, int frames);

}  // namespace cairn::cpu
#endif

HWY_BEFORE_NAMESPACE();
namespace cairn::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "core/cpu/results_inl.hpp"

/// A missing sample sorts last, as infinity.
template <class T, class Key>
HWY_INLINE void load_row(const T* HWY_RESTRICT samples, int count, Key* HWY_RESTRICT row,
                         std::uint32_t* HWY_RESTRICT counts) {
  for (int i = 0; i < count; ++i) {
    if constexpr (std::is_floating_point_v<T>) {
      row[i] = is_nan(samples[i]) ? std::numeric_limits<float>::infinity() : samples[i];
      counts[i] += is_nan(samples[i]) ? 0 : 1;
    } else {
      row[i] = samples[i];
    }
  }
}

template <class T, class Key>
void load_group(const CombineTile& tile, int channel, std::int64_t first, int count, Group<Key>& group) {
  constexpr int kLanes = Group<Key>::kLanes;
  std::fill_n(group.counts, kLanes, std::is_integral_v<T> ? tile.frames : 0);
  if (count < kLanes) std::fill_n(group.rows, std::int64_t{tile.frames} * kLanes, Key{});
  for (int frame = 0; frame < tile.frames; ++frame) {
    const T* samples = tile.frame<T>(channel, frame) + first;
    Key* row = group.rows + std::int64_t{frame} * kLanes;
    if (count < kLanes) {
      load_row(samples, count, row, group.counts);
      continue;
    }
    // There are more streams here than the processor's own prefetcher follows.
    for (std::size_t line = 0; line < kLanes * sizeof(T); line += 64)
      __builtin_prefetch(reinterpret_cast<const char*>(samples + kLanes) + line);
    load_row(samples, kLanes, row, group.counts);
  }
}

template <class Key>
void sort_group(Key* rows, int frames, const SortPlan& plan) {
  if (plan.exchanges.empty()) return sort_each_lane(rows, frames);
  const hn::CappedTag<Key, Group<Key>::kLanes> d;
  auto* const bytes = reinterpret_cast<std::byte*>(rows);
  for (const SortPlan::Exchange exchange : plan.exchanges) {
    Key* const low = reinterpret_cast<Key*>(bytes + exchange.low);
    Key* const high = reinterpret_cast<Key*>(bytes + exchange.high);
    for (std::size_t i = 0; i < Group<Key>::kLanes; i += hn::Lanes(d)) {
      const auto a = hn::Load(d, low + i);
      const auto b = hn::Load(d, high + i);
      hn::Store(hn::Min(a, b), d, low + i);
      hn::Store(hn::Max(a, b), d, high + i);
    }
  }
}

/// Most pixels have no outlier, which a few vector loops can show. They work in floats with room for
/// rounding, and leave every close call, and anything missing or infinite, to the exact rules.
template <class Key>
class CleanTest {
 public:
  static constexpr int kLanes = Group<Key>::kLanes;
  /// More would add up too much rounding.
  static constexpr int kMostFrames = 4096;

  CleanTest(const Key* rows, int frames, const Thresholds& thresholds) : rows_(rows), frames_(frames) {
    constexpr float kRoom = 1.002F;
    const auto per_low = static_cast<float>(kRoom / thresholds.low);
    const auto per_high = static_cast<float>(kRoom / thresholds.high);
    const Key* lower = row((frames - 1) / 2);
    const Key* upper = row(frames / 2);
    for (int i = 0; i < kLanes; ++i) {
      middle_[i] = upper[i];
      half_gap_[i] = 0.5F * (middle_[i] - static_cast<float>(lower[i]));
      needed_[i] = larger(-distance(row(0), i) * per_low, distance(row(frames - 1), i) * per_high);
    }
  }

  void run(StackMethod method, std::uint32_t* HWY_RESTRICT clean) const {
    const auto size = static_cast<float>(frames_);
    std::fill_n(clean, kLanes, 1);
    require_spread<false>(1 / (size * (method == StackMethod::sigma ? size : size - 1)), clean);
    // A larger spread clamps less, so if one step from the needed spread does not fall below it, none will.
    if (method == StackMethod::winsor) require_spread<true>(1.134F * 1.134F / (size * (size - 1)), clean);
  }

 private:
  const Key* row(int frame) const { return rows_ + std::int64_t{frame} * kLanes; }
  float distance(const Key* samples, int i) const {
    return static_cast<float>(samples[i]) - middle_[i] + half_gap_[i];
  }

  template <bool kClamps>
  void require_spread(float scale, std::uint32_t* HWY_RESTRICT clean) const {
    constexpr float kTiny = 1e-30F;
    constexpr float kHuge = 1e30F;
    float sums[kLanes] = {};
    float squares[kLanes] = {};
    for (int frame = 0; frame < frames_; ++frame) {
      const Key* samples = row(frame);
      for (int i = 0; i < kLanes; ++i) {
        float away = distance(samples, i);
        if constexpr (kClamps) away = larger(-1.5F * needed_[i], smaller(away, 1.5F * needed_[i]));
        sums[i] += away;
        squares[i] += away * away;
      }
    }
    for (int i = 0; i < kLanes; ++i) {
      const float variance = (static_cast<float>(frames_) * squares[i] - sums[i] * sums[i]) * scale;
      clean[i] &= static_cast<std::uint32_t>(variance > needed_[i] * needed_[i] + kTiny) &
                  static_cast<std::uint32_t>(variance < kHuge);
    }
  }

  const Key* rows_;
  int frames_;
  float middle_[kLanes];
  float half_gap_[kLanes];
  /// The spread at which both ends would just be kept.
  float needed_[kLanes];
};

/// The same for robust, whose spread is never under the noise.
template <class Key>
void test_within_noise(const Key* rows, int frames, const Thresholds& thresholds, const NoiseFloor& floor,
                       std::uint32_t* HWY_RESTRICT clean) {
  constexpr std::int64_t kLanes = Group<Key>::kLanes;
  const auto low = static_cast<float>(0.999 * thresholds.low);
  const auto high = static_cast<float>(0.999 * thresholds.high);
  const Key* const lower = rows + (frames - 1) / 2 * kLanes;
  const Key* const upper = rows + frames / 2 * kLanes;
  const Key* const last = rows + (frames - 1) * kLanes;
  int bins[kLanes];
  for (int i = 0; i < kLanes; ++i)
    bins[i] = floor.bin(0.5F * (static_cast<float>(lower[i]) + static_cast<float>(upper[i])));
  float noises[kLanes];
  for (int i = 0; i < kLanes; ++i) noises[i] = floor.spreads[bins[i]];
  for (int i = 0; i < kLanes; ++i) {
    const float half_gap = 0.5F * (static_cast<float>(upper[i]) - static_cast<float>(lower[i]));
    const float below = static_cast<float>(lower[i]) - static_cast<float>(rows[i]) + half_gap;
    const float above = static_cast<float>(last[i]) - static_cast<float>(upper[i]) + half_gap;
    clean[i] = static_cast<std::uint32_t>(below < low * noises[i]) &
               static_cast<std::uint32_t>(above < high * noises[i]) &
               static_cast<std::uint32_t>(std::abs(static_cast<float>(upper[i])) < 1e30F) &
               static_cast<std::uint32_t>(noises[i] > 1e-30F);
  }
}

template <class Key>
void take_medians(const Group<Key>& group, int frames, Quotients<Group<Key>::kLanes>& medians) {
  constexpr int kLanes = Group<Key>::kLanes;
  for (int i = 0; i < kLanes; ++i) {
    const int count = std::is_integral_v<Key> ? frames : std::max(1, static_cast<int>(group.counts[i]));
    medians.totals[i] = twice_median(SortedLane<Key>{group.rows + i}, 0, count);
    medians.divisors[i] = 2;
    medians.counts[i] = group.counts[i];
  }
}

template <class Key>
Tally<std::uint32_t> judge_keys(const CombineTile& tile, int channel, const SortPlan& plan, Key* rows) {
  constexpr int kLanes = Group<Key>::kLanes;
  Tally<std::uint32_t> tally;
  Group<Key> group{rows, {}, {}};
  Quotients<kLanes> medians;
  for (std::int64_t first = 0; first < tile.pixels(); first += kLanes) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kLanes, tile.pixels() - first));
    if (tile.type != SampleType::u8) {
      load_group<Key>(tile, channel, first, count, group);
    } else if constexpr (std::is_integral_v<Key>) {
      load_group<std::uint8_t>(tile, channel, first, count, group);
    }
    sort_group(rows, tile.frames, plan);
    if (tile.method == StackMethod::median) {
      take_medians(group, tile.frames, medians);
      medians.store(tile, channel, first, count, tally);
    } else {
      const bool by_deviation = tile.method == StackMethod::sigma || tile.method == StackMethod::winsor;
      if (by_deviation && tile.frames > 1 && tile.frames <= CleanTest<Key>::kMostFrames)
        CleanTest<Key>(rows, tile.frames, tile.thresholds).run(tile.method, group.clean);
      if (tile.method == StackMethod::robust)
        test_within_noise(rows, tile.frames, tile.thresholds, tile.floors[channel], group.clean);
      judge_group(tile, channel, first, count, group);
    }
  }
  return tally;
}

}  // namespace

Tally<std::uint32_t> judge_any(const CombineTile& tile, int channel, const SortPlan& plan, std::byte* rows) {
  if (tile.type == SampleType::f32) return judge_keys(tile, channel, plan, reinterpret_cast<float*>(rows));
  return judge_keys(tile, channel, plan, reinterpret_cast<std::uint16_t*>(rows));
}

}  // namespace cairn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::cpu {
namespace {

/// Beyond this, the list of exchanges and the rows both outgrow the cache.
constexpr int kMostNetworkFrames = 8192;

template <class Key>
void add_up(Window<SortedLane<Key>>& window) {
  if constexpr (std::is_integral_v<Key>) {
    std::int64_t sum = 0;
    std::int64_t squares = 0;
    for (std::int64_t frame = 0; frame < window.end; ++frame) {
      const std::int64_t sample = window.sorted.first[frame * Group<Key>::kLanes];
      sum += sample;
      squares += sample * sample;
    }
    window.moments = {0, static_cast<double>(sum), static_cast<double>(squares)};
  } else {
    window.add_up(window.sorted[(window.first + window.end) / 2]);
  }
}

template <class Key>
void judge_lanes(const CombineTile& tile, int channel, std::int64_t first, int count,
                 const Group<Key>& group) {
  const bool robust = tile.method == StackMethod::robust;
  const NoiseFloor* floor = robust ? tile.floors + channel : nullptr;
  float* const lowest = tile.lowest + channel * tile.pitch + first;
  float* const highest = tile.highest + channel * tile.pitch + first;
  std::fill_n(lowest, count, std::is_integral_v<Key> ? 0 : neutral<float>(Extreme::max));
  std::fill_n(highest, count, neutral<Key>(Extreme::min));

  // Listing the others first spares a branch that would often be guessed wrongly.
  int doubtful[Group<Key>::kLanes];
  int found = 0;
  for (int i = 0; i < count; ++i) {
    doubtful[found] = i;
    found += group.clean[i] != 0 ? 0 : 1;
  }
  for (const int i : std::span(doubtful, found)) {
    Window<SortedLane<Key>> window{{group.rows + i}, 0, static_cast<int>(group.counts[i])};
    if (!keep_finite(window)) continue;
    if (!robust) add_up(window);
    const Verdict verdict = judge(tile.method, window, tile.thresholds, floor);
    lowest[i] = static_cast<float>(window.sorted[verdict.first]);
    highest[i] = static_cast<float>(window.sorted[verdict.end - 1]);
  }
}

template <class Key>
void sort_lanes(Key* rows, int frames) {
  constexpr std::int64_t kLanes = Group<Key>::kLanes;
  std::vector<Key> column(frames);
  for (int lane = 0; lane < kLanes; ++lane) {
    for (int frame = 0; frame < frames; ++frame) column[frame] = rows[frame * kLanes + lane];
    std::ranges::sort(column);
    for (int frame = 0; frame < frames; ++frame) rows[frame * kLanes + lane] = column[frame];
  }
}

}  // namespace

HWY_EXPORT(judge_any);

SortPlan::SortPlan(int frames) {
  if (frames > kMostNetworkFrames) return;
  // One frame needs no exchange, but an empty list would mean the slow way.
  if (frames == 1) exchanges.push_back({0, 0});
  sorting_network(frames, [&](std::uint32_t low, std::uint32_t high) {
    exchanges.push_back({low * kSortRowBytes, high * kSortRowBytes});
  });
}

HWY_FLATTEN void judge_group(const CombineTile& tile, int channel, std::int64_t first, int count,
                             const Group<std::uint16_t>& group) {
  judge_lanes(tile, channel, first, count, group);
}

HWY_FLATTEN void judge_group(const CombineTile& tile, int channel, std::int64_t first, int count,
                             const Group<float>& group) {
  judge_lanes(tile, channel, first, count, group);
}

void sort_each_lane(std::uint16_t* rows, int frames) {
  sort_lanes(rows, frames);
}

void sort_each_lane(float* rows, int frames) {
  sort_lanes(rows, frames);
}

Tally<std::uint32_t> judge_channel(const CombineTile& tile, int channel, const SortPlan& plan,
                                   std::byte* rows) {
  return HWY_DYNAMIC_DISPATCH(judge_any)(tile, channel, plan, rows);
}

}  // namespace cairn::cpu
#endif
