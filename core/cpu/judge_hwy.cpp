#include "core/cpu/judge_hwy.hpp"

#include <algorithm>
#include <limits>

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

/// What the vector loops find out about a group. Integers have every frame and the origin 0.
template <class Key>
struct Group {
  static constexpr int kLanes = SortedLane<Key>::kLanes;

  Key* rows;
  std::uint32_t counts[kLanes];
  double origins[kLanes];
  double sums[kLanes];
  double squares[kLanes];
};

/// Scalar work, which gains nothing from being compiled for each instruction set.
void judge_group(const CombineTile& tile, int channel, std::int64_t first, int count,
                 const Group<std::uint16_t>& group);
void judge_group(const CombineTile& tile, int channel, std::int64_t first, int count,
                 const Group<float>& group);
void choose_origins(Group<float>& group);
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

/// Squares are added in halves, so that 32 bits hold them for this many frames.
constexpr int kFramesAtOnce = 32768;

void add_up(Group<std::uint16_t>& group, int frames) {
  constexpr int kLanes = Group<std::uint16_t>::kLanes;
  std::fill_n(group.sums, kLanes, 0);
  std::fill_n(group.squares, kLanes, 0);
  for (int start = 0; start < frames; start += kFramesAtOnce) {
    std::uint32_t sums[kLanes] = {};
    std::uint32_t wrapped[kLanes] = {};
    std::uint32_t highs[kLanes] = {};
    for (int frame = start; frame < std::min(frames, start + kFramesAtOnce); ++frame) {
      const std::uint16_t* HWY_RESTRICT row = group.rows + std::int64_t{frame} * kLanes;
      for (int i = 0; i < kLanes; ++i) {
        const std::uint32_t square = std::uint32_t{row[i]} * row[i];
        sums[i] += row[i];
        wrapped[i] += square;
        highs[i] += square >> 16;
      }
    }
    for (int i = 0; i < kLanes; ++i) {
      group.sums[i] += static_cast<std::int32_t>(sums[i]);
      group.squares[i] += 65536.0 * static_cast<std::int32_t>(highs[i]) +
                          static_cast<std::int32_t>(wrapped[i] - (highs[i] << 16));
    }
  }
}

/// The same sums as Window::add_up(): adding 0 for an infinity changes nothing.
void add_up(Group<float>& group, int frames) {
  constexpr int kLanes = Group<float>::kLanes;
  choose_origins(group);
  double sums[kLanes] = {};
  double squares[kLanes] = {};
  for (int frame = 0; frame < frames; ++frame) {
    const float* HWY_RESTRICT row = group.rows + std::int64_t{frame} * kLanes;
    for (int i = 0; i < kLanes; ++i) {
      const double any = row[i] - group.origins[i];
      const double distance = std::abs(any) <= std::numeric_limits<double>::max() ? any : 0;
      sums[i] += distance;
      squares[i] += distance * distance;
    }
  }
  std::copy_n(sums, kLanes, group.sums);
  std::copy_n(squares, kLanes, group.squares);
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
  Group<Key> group{rows, {}, {}, {}, {}};
  Quotients<kLanes> medians;
  for (std::int64_t first = 0; first < tile.pixels(); first += kLanes) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kLanes, tile.pixels() - first));
    if (tile.type != SampleType::u8) {
      load_group<Key>(tile, channel, first, count, group);
    } else if constexpr (std::is_integral_v<Key>) {
      load_group<std::uint8_t>(tile, channel, first, count, group);
    }
    sort_group(rows, tile.frames, plan);
    if (tile.method == Method::median) {
      take_medians(group, tile.frames, medians);
      medians.store(tile, channel, first, count, tally);
    } else {
      if (tile.method != Method::robust) add_up(group, tile.frames);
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
void judge_lanes(const CombineTile& tile, int channel, std::int64_t first, int count,
                 const Group<Key>& group) {
  const NoiseFloor* floor = tile.floors == nullptr ? nullptr : tile.floors + channel;
  float* const lowest = tile.lowest + channel * tile.pitch + first;
  float* const highest = tile.highest + channel * tile.pitch + first;
  for (int i = 0; i < count; ++i) {
    Window<SortedLane<Key>> window{{group.rows + i},
                                   0,
                                   static_cast<int>(group.counts[i]),
                                   {group.origins[i], group.sums[i], group.squares[i]}};
    if (!keep_finite(window)) {
      lowest[i] = neutral<float>(Extreme::max);
      highest[i] = neutral<float>(Extreme::min);
      continue;
    }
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

void choose_origins(Group<float>& group) {
  for (int i = 0; i < Group<float>::kLanes; ++i) {
    Window<SortedLane<float>> window{{group.rows + i}, 0, static_cast<int>(group.counts[i])};
    group.origins[i] = keep_finite(window) ? window.sorted[(window.first + window.end) / 2] : 0;
  }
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
