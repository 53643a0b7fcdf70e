#pragma once

#include "gpu/kernels/judge.hpp"

namespace cairn::gpu {

/// A thread's pixels of one channel.
template <class T>
struct FoldRun {
  static constexpr int kSize = pixels_in_fold(kSampleTypeOf<T>);

  const CombineTile& tile;
  int channel;
  std::int64_t index;

  template <class Value>
  CAIRN_KERNEL Samples<Value, kSize>& of(Value* plane) const {
    return reinterpret_cast<Samples<Value, kSize>*>(plane)[index];
  }

  CAIRN_KERNEL Samples<T, kSize> samples(int frame) const {
    const auto* own = reinterpret_cast<const Samples<T, kSize>*>(tile.frame<T>(channel, frame)) + index;
    if constexpr (sizeof *own == kVectorBytes) {
      return same_bits<Samples<T, kSize>>(load(own));
    } else {
      return *own;
    }
  }

  /// Calls take(frame, pixel, sample) for each sample from frame `first` up to `end`.
  template <class Take>
  CAIRN_KERNEL void each(int first, int end, const Take& take) const {
    CAIRN_UNROLL(8)
    for (int frame = first; frame < end; ++frame) {
      const Samples<T, kSize> own = samples(frame);
      CAIRN_UNROLL()
      for (int i = 0; i < kSize; ++i) take(frame, i, own.values[i]);
    }
  }

  /// Calls take(frame, pixel, sample, kept) for every sample.
  template <class Take>
  CAIRN_KERNEL void each_judged(const Take& take) const {
    for (int first = 0; first < tile.frames; first += kMaskBits) {
      Samples<std::uint32_t, kSize> bits{};
      if (tile.rejected != nullptr) bits = of(tile.rejected + tile.plane(channel, first / kMaskBits));
      each(first, smaller(tile.frames, first + kMaskBits), [&](int frame, int i, T sample) {
        take(frame, i, sample, (bits.values[i] & 1U << (frame - first)) == 0 && !is_nan(sample));
      });
    }
  }
};

template <class T>
struct MarkKernel {
  using Call = MarkCall;
  using Run = FoldRun<T>;
  using Bound = std::conditional_t<std::is_integral_v<T>, std::uint32_t, float>;

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    block.each([&](int thread) {
      const CombineTile& tile = call.tile;
      const Run run{tile, block.y / tile.words(), std::int64_t{block.x} * block.threads + thread};
      if (run.index * Run::kSize >= tile.pixels()) return;
      const int word = block.y % tile.words();
      const auto lowest = run.of(tile.lowest + run.channel * tile.pitch);
      const auto highest = run.of(tile.highest + run.channel * tile.pitch);
      Bound low[Run::kSize];
      Bound high[Run::kSize];
      CAIRN_UNROLL()
      for (int i = 0; i < Run::kSize; ++i) {
        const bool inside = run.index * Run::kSize + i < tile.pixels();
        low[i] = static_cast<Bound>(inside ? lowest.values[i] : 0);
        high[i] = static_cast<Bound>(inside ? highest.values[i] : 0);
      }
      Samples<std::uint32_t, Run::kSize> rejected{};
      Samples<std::uint32_t, Run::kSize> present{};
      const int first = word * kMaskBits;
      run.each(first, smaller(tile.frames, first + kMaskBits), [&](int frame, int i, T sample) {
        const std::uint32_t bit = 1U << (frame - first);
        if (sample < low[i] || sample > high[i]) rejected.values[i] |= bit;
        if (!is_nan(sample)) present.values[i] |= bit;
      });
      run.of(tile.rejected + tile.plane(run.channel, word)) = rejected;
      if (std::is_floating_point_v<T> && tile.present != nullptr)
        run.of(tile.present + tile.plane(run.channel, word)) = present;
    });
  }
};

/// Sums and extremes of integers have a kernel of their own, whose few registers let it fill the memory bus.
template <class T, bool kPlain>
struct FoldKernel {
  using Call = FoldCall;
  using Run = FoldRun<T>;
  static constexpr int kSize = Run::kSize;

  static CAIRN_KERNEL void add_integers(const Run& run, Quotient* into) {
    const CombineTile& tile = run.tile;
    std::uint32_t sums[kSize] = {};
    std::uint32_t dropped[kSize] = {};
    if (tile.rejected == nullptr) {
      run.each(0, tile.frames, [&](int /*frame*/, int i, T sample) { sums[i] += sample; });
    } else {
      run.each_judged([&](int /*frame*/, int i, T sample, bool kept) {
        sums[i] += kept ? sample : 0;
        dropped[i] += kept ? 0 : 1;
      });
    }
    CAIRN_UNROLL()
    for (int i = 0; i < kSize; ++i) {
      const std::uint32_t count = tile.frames - dropped[i];
      into[i] = {static_cast<double>(sums[i]), static_cast<double>(count), count};
    }
  }

  static CAIRN_KERNEL void add_weighted(const Run& run, Quotient* into) {
    const float* weights = run.tile.weights;
    run.each_judged([&](int frame, int i, T sample, bool kept) {
      if (!kept) return;
      const double weight = weights == nullptr ? 1 : weights[frame];
      into[i].total += weight * sample;
      into[i].divisor += weight;
      ++into[i].count;
    });
  }

  template <Extreme kExtreme>
  static CAIRN_KERNEL void find_extremes(const Run& run, Quotient* into) {
    T best[kSize];
    CAIRN_UNROLL()
    for (int i = 0; i < kSize; ++i) best[i] = neutral<T>(kExtreme);
    run.each(0, run.tile.frames, [&](int /*frame*/, int i, T sample) {
      best[i] = kExtreme == Extreme::min ? smaller(best[i], sample) : larger(best[i], sample);
      if constexpr (std::is_floating_point_v<T>) into[i].count += is_nan(sample) ? 0 : 1;
    });
    CAIRN_UNROLL()
    for (int i = 0; i < kSize; ++i) {
      into[i].total = best[i];
      if constexpr (std::is_integral_v<T>) into[i].count = run.tile.frames;
    }
  }

  static CAIRN_KERNEL void find_deviations(const Run& run, Quotient* into) {
    Moments moments[kSize];
    run.each(0, run.tile.frames, [&](int /*frame*/, int i, T sample) {
      if (is_nan(sample)) return;
      if (into[i].count++ == 0) moments[i].origin = sample;
      moments[i].add(sample);
    });
    CAIRN_UNROLL()
    for (int i = 0; i < kSize; ++i) into[i] = standard_deviation(moments[i], into[i].count);
  }

  template <class Out>
  static CAIRN_KERNEL void finish(const Run& run, const Quotient* quotients, Tally<std::uint32_t>& tally) {
    const CombineTile& tile = run.tile;
    const bool averages = tile.method == StackMethod::mean || tile.rejects();
    Samples<Out, kSize> result{};
    CAIRN_UNROLL()
    for (int i = 0; i < kSize; ++i) {
      const Quotient quotient{quotients[i].total, averages ? quotients[i].divisor : 1, quotients[i].count};
      result.values[i] = finish_sample<Out>(tile, run.index * kSize + i, quotient, tally);
    }
    run.of(reinterpret_cast<Out*>(tile.result) + run.channel * tile.pitch) = result;
  }

  static CAIRN_KERNEL void fold(const Run& run, Quotient* into) {
    const StackMethod method = run.tile.method;
    if constexpr (kPlain) {
      if (method == StackMethod::min) return find_extremes<Extreme::min>(run, into);
      if (method == StackMethod::max) return find_extremes<Extreme::max>(run, into);
      if constexpr (std::is_integral_v<T>) add_integers(run, into);
    } else {
      if (method == StackMethod::stddev) return find_deviations(run, into);
      add_weighted(run, into);
    }
  }

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    block.each([&](int thread) {
      const CombineTile& tile = call.tile;
      const Run run{tile, block.y, std::int64_t{block.x} * block.threads + thread};
      if (run.index * kSize >= tile.pixels()) return;
      Quotient quotients[kSize];
      CAIRN_UNROLL()
      for (int i = 0; i < kSize; ++i) quotients[i].divisor = 0;
      fold(run, quotients);
      Tally<std::uint32_t> tally;
      if (tile.result_type == SampleType::u8) {
        finish<std::uint8_t>(run, quotients, tally);
      } else if (tile.result_type == SampleType::u16) {
        finish<std::uint16_t>(run, quotients, tally);
      } else {
        finish<float>(run, quotients, tally);
      }
      add_tally(block, *call.tally, tally);
    });
  }
};

/// Whether the tile needs only extremes, or sums that fit in 32 bits.
inline bool folds_plainly(const CombineTile& tile) {
  if (tile.method == StackMethod::min || tile.method == StackMethod::max) return true;
  return tile.method != StackMethod::stddev && tile.type != SampleType::f32 && tile.weights == nullptr &&
         tile.frames <= StackCall::kMaxFrames;
}

}  // namespace cairn::gpu
