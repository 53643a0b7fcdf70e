#include "core/cpu/fold_hwy.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/fold_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops along runs of pixels, which the compiler vectorises once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace cairn::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "core/cpu/results_inl.hpp"

/// Long enough for the prefetcher, short enough for its totals to stay in the first cache.
constexpr int kRun = 1024;
/// This many samples of 65535 fit in a signed 32-bit sum, which converts quickly.
constexpr int kFramesAtOnce = 32768;

struct Run {
  const CombineTile& tile;
  int channel;
  std::int64_t first;
  int count;

  template <class T>
  const T* samples(int frame) const {
    return tile.frame<T>(channel, frame) + first;
  }
  std::uint32_t* bits(std::uint32_t* planes, int frame) const {
    return planes + tile.plane(channel, frame / kMaskBits) + first;
  }
};

/// The bits of a method that rejects nothing.
constexpr std::uint32_t kNoBits[kRun] = {};

const std::uint32_t* rejected_bits(const Run& run, int frame) {
  return run.tile.rejected == nullptr ? kNoBits : run.bits(run.tile.rejected, frame);
}

/// Half a word at a time, so that 16-bit samples need no widening.
template <class T>
void mark_run(const Run& run) {
  using Bits = std::conditional_t<std::is_integral_v<T>, std::uint16_t, std::uint32_t>;
  using Bound = std::conditional_t<std::is_integral_v<T>, std::uint16_t, float>;
  constexpr int kBits = 8 * sizeof(Bits);
  const CombineTile& tile = run.tile;
  const int count = run.count;
  const hn::ScalableTag<Bound> d;
  const hn::RebindToUnsigned<decltype(d)> words;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  Bound lowest[kRun];
  Bound highest[kRun];
  std::copy_n(tile.lowest + run.channel * tile.pitch + run.first, count, lowest);
  std::copy_n(tile.highest + run.channel * tile.pitch + run.first, count, highest);
  for (int start = 0; start < tile.frames; start += kBits) {
    Bits outside[kRun] = {};
    for (int frame = start; frame < std::min(tile.frames, start + kBits); ++frame) {
      const T* HWY_RESTRICT samples = run.samples<T>(frame);
      const auto bit = static_cast<Bits>(1U << (frame - start));
      int i = 0;
      for (; i + lanes <= count; i += lanes) {
        hn::Vec<decltype(d)> sample;
        if constexpr (sizeof(T) == 1) {
          sample = hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, decltype(d)>(), samples + i));
        } else {
          sample = hn::LoadU(d, samples + i);
        }
        const auto beyond =
            hn::Or(hn::Lt(sample, hn::LoadU(d, lowest + i)), hn::Gt(sample, hn::LoadU(d, highest + i)));
        const auto set = hn::IfThenElseZero(hn::RebindMask(words, beyond), hn::Set(words, bit));
        hn::StoreU(hn::Or(hn::LoadU(words, outside + i), set), words, outside + i);
      }
      for (; i < count; ++i) outside[i] |= samples[i] < lowest[i] || samples[i] > highest[i] ? bit : 0;
    }
    std::uint32_t* HWY_RESTRICT word = run.bits(tile.rejected, start);
    if (start % kMaskBits == 0) {
      std::copy_n(outside, count, word);
    } else {
      for (int i = 0; i < count; ++i) word[i] |= std::uint32_t{outside[i]} << 16;
    }
  }
}

void mark_present(const Run& run) {
  const int count = run.count;
  for (int frame = 0; frame < run.tile.frames; ++frame) {
    const float* HWY_RESTRICT samples = run.samples<float>(frame);
    std::uint32_t* HWY_RESTRICT word = run.bits(run.tile.present, frame);
    const std::uint32_t bit = 1U << frame % kMaskBits;
    if (bit == 1) std::fill_n(word, count, 0);
    for (int i = 0; i < count; ++i) word[i] |= is_nan(samples[i]) ? 0 : bit;
  }
}

template <class T>
void add_integers(const Run& run, Quotients<kRun>& into) {
  const CombineTile& tile = run.tile;
  const int count = run.count;
  for (int start = 0; start < tile.frames; start += kFramesAtOnce) {
    std::int32_t sums[kRun] = {};
    for (int frame = start; frame < std::min(tile.frames, start + kFramesAtOnce); ++frame) {
      const T* HWY_RESTRICT samples = run.samples<T>(frame);
      if (tile.rejected == nullptr) {
        for (int i = 0; i < count; ++i) sums[i] += samples[i];
        continue;
      }
      const std::uint32_t* HWY_RESTRICT rejected = run.bits(tile.rejected, frame);
      const std::uint32_t bit = 1U << frame % kMaskBits;
      for (int i = 0; i < count; ++i) {
        const std::int32_t sample = samples[i];
        sums[i] += (rejected[i] & bit) == 0 ? sample : 0;
      }
    }
    for (int i = 0; i < count; ++i) into.totals[i] += sums[i];
  }
  std::fill_n(into.counts, count, tile.frames);
  for (int frame = 0; tile.rejected != nullptr && frame < tile.frames; frame += kMaskBits) {
    const std::uint32_t* HWY_RESTRICT rejected = run.bits(tile.rejected, frame);
    for (int i = 0; i < count; ++i) into.counts[i] -= count_bits(rejected[i]);
  }
  for (int i = 0; i < count; ++i) into.divisors[i] = static_cast<std::int32_t>(into.counts[i]);
}

template <class T>
void add_weighted(const Run& run, Quotients<kRun>& into) {
  const int count = run.count;
  for (int frame = 0; frame < run.tile.frames; ++frame) {
    const T* HWY_RESTRICT samples = run.samples<T>(frame);
    const std::uint32_t* HWY_RESTRICT rejected = rejected_bits(run, frame);
    const std::uint32_t bit = 1U << frame % kMaskBits;
    const float weight = run.tile.weights == nullptr ? 1 : run.tile.weights[frame];
    for (int i = 0; i < count; ++i) {
      const float sample = samples[i];
      const bool kept = ((rejected[i] & bit) | static_cast<std::uint32_t>(is_nan(sample))) == 0;
      into.totals[i] += double{weight} * (kept ? sample : 0.0F);
      into.divisors[i] += kept ? weight : 0.0F;
      into.counts[i] += kept ? 1 : 0;
    }
  }
}

template <class T, Extreme kExtreme>
void find_extremes(const Run& run, Quotients<kRun>& into) {
  const int count = run.count;
  T best[kRun];
  std::fill_n(best, count, neutral<T>(kExtreme));
  for (int frame = 0; frame < run.tile.frames; ++frame) {
    const T* HWY_RESTRICT samples = run.samples<T>(frame);
    for (int i = 0; i < count; ++i) {
      best[i] = kExtreme == Extreme::min ? smaller(best[i], samples[i]) : larger(best[i], samples[i]);
      if constexpr (std::is_floating_point_v<T>) into.counts[i] += is_nan(samples[i]) ? 0 : 1;
    }
  }
  std::copy_n(best, count, into.totals);
  if constexpr (std::is_integral_v<T>) std::fill_n(into.counts, count, run.tile.frames);
}

template <class T>
void find_deviations(const Run& run, Quotients<kRun>& into) {
  const int count = run.count;
  float origins[kRun] = {};
  double* const sums = into.totals;
  double* const squares = into.divisors;
  for (int frame = 0; frame < run.tile.frames; ++frame) {
    const T* HWY_RESTRICT samples = run.samples<T>(frame);
    for (int i = 0; i < count; ++i) {
      const float sample = samples[i];
      const float origin = into.counts[i] == 0 ? sample : origins[i];
      const double any = double{sample} - origin;
      const double distance = is_nan(samples[i]) ? 0 : any;
      origins[i] = origin;
      sums[i] += distance;
      squares[i] += distance * distance;
      into.counts[i] += is_nan(samples[i]) ? 0 : 1;
    }
  }
  for (int i = 0; i < count; ++i)
    into.totals[i] = standard_deviation({0, sums[i], squares[i]}, into.counts[i]).total;
}

template <class T>
void fold_run(const Run& run, Tally<std::uint32_t>& tally) {
  const StackMethod method = run.tile.method;
  Quotients<kRun> quotients{};
  switch (method) {
    case StackMethod::min: find_extremes<T, Extreme::min>(run, quotients); break;
    case StackMethod::max: find_extremes<T, Extreme::max>(run, quotients); break;
    case StackMethod::stddev: find_deviations<T>(run, quotients); break;
    case StackMethod::median:
    case StackMethod::trails:
    case StackMethod::fuse:
    case StackMethod::hdr:
    case StackMethod::focus: break;  // None is made by folding.
    case StackMethod::mean:
    case StackMethod::sum:
    case StackMethod::sigma:
    case StackMethod::winsor:
    case StackMethod::robust:
      if (std::is_floating_point_v<T> || run.tile.weights != nullptr) {
        add_weighted<T>(run, quotients);
      } else if constexpr (std::is_integral_v<T>) {
        add_integers<T>(run, quotients);
      }
  }
  if (method != StackMethod::mean && !run.tile.rejects()) std::fill_n(quotients.divisors, run.count, 1);
  quotients.store(run.tile, run.channel, run.first, run.count, tally);
}

/// The inner part's rows are one stretch if nothing lies beside them.
template <class Work>
void each_run(const CombineTile& tile, const Rect& part, int channel, const Work& work) {
  const bool whole_rows = part.width == tile.width;
  const std::int64_t length = whole_rows ? part.pixels() : part.width;
  for (int y = part.y; y < (whole_rows ? part.y + 1 : part.bottom()); ++y) {
    for (std::int64_t done = 0; done < length; done += kRun) {
      work(Run{tile, channel, std::int64_t{y} * tile.width + part.x + done,
               static_cast<int>(std::min<std::int64_t>(kRun, length - done))});
    }
  }
}

void join_row(const std::uint32_t* HWY_RESTRICT from, std::uint32_t* HWY_RESTRICT into, int count) {
  for (int x = 0; x < count; ++x) into[x] |= from[x];
}

}  // namespace

void mark_any(const CombineTile& tile, int channel) {
  const auto mark = tile.type == SampleType::u8    ? mark_run<std::uint8_t>
                    : tile.type == SampleType::u16 ? mark_run<std::uint16_t>
                                                   : mark_run<float>;
  each_run(tile, {0, 0, tile.width, tile.height}, channel, [&](const Run& run) {
    mark(run);
    if (tile.present != nullptr) mark_present(run);
  });
}

void grow_any(const CombineTile& tile, const GrowStep& step) {
  const int width = tile.width;
  for (int plane = 0; plane < step.planes; ++plane) {
    for (int y = 0; y < tile.height; ++y) {
      const auto row = [&](int at) { return plane * tile.pitch + std::int64_t{at} * width; };
      std::uint32_t* const target = step.target + row(y);
      if (step.gathered == nullptr) {
        std::fill_n(target, width, 0);
      } else {
        std::copy_n(step.gathered + row(y), width, target);
        join_row(step.gathered + row(y) + 1, target, width - 1);
        join_row(step.gathered + row(y), target + 1, width - 1);
      }
      for (int distance = step.near; distance <= step.far; ++distance) {
        if (y - distance >= 0) join_row(step.source + row(y - distance), target, width);
        if (y + distance < tile.height) join_row(step.source + row(y + distance), target, width);
      }
    }
  }
}

Tally<std::uint32_t> fold_any(const CombineTile& tile, int channel) {
  const auto fold = tile.type == SampleType::u8    ? fold_run<std::uint8_t>
                    : tile.type == SampleType::u16 ? fold_run<std::uint16_t>
                                                   : fold_run<float>;
  Tally<std::uint32_t> tally;
  each_run(tile, tile.inner, channel, [&](const Run& run) { fold(run, tally); });
  return tally;
}

void count_any(const CombineTile& tile, std::span<std::int64_t> counts) {
  for (int channel = 0; channel < tile.channels; ++channel) {
    each_run(tile, tile.inner, channel, [&](const Run& run) {
      for (int start = 0; start < tile.frames; start += kMaskBits) {
        // Most words are clear, and a branch on each would be guessed wrongly too often.
        const std::uint32_t* words = run.bits(tile.rejected, start);
        std::uint32_t set[kRun];
        int found = 0;
        for (int i = 0; i < run.count; ++i) {
          set[found] = words[i];
          found += words[i] != 0 ? 1 : 0;
        }
        for (int i = 0; i < found; ++i) {
          for (std::uint32_t bits = set[i]; bits != 0; bits &= bits - 1)
            ++counts[start + std::countr_zero(bits)];
        }
      }
    });
  }
}

}  // namespace cairn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::cpu {

HWY_EXPORT(mark_any);
HWY_EXPORT(grow_any);
HWY_EXPORT(fold_any);
HWY_EXPORT(count_any);

void mark_channel(const CombineTile& tile, int channel) {
  HWY_DYNAMIC_DISPATCH(mark_any)(tile, channel);
}

void grow_marks(const CombineTile& tile, const GrowStep& step) {
  HWY_DYNAMIC_DISPATCH(grow_any)(tile, step);
}

Tally<std::uint32_t> fold_channel(const CombineTile& tile, int channel) {
  return HWY_DYNAMIC_DISPATCH(fold_any)(tile, channel);
}

void count_marks(const CombineTile& tile, std::span<std::int64_t> counts) {
  HWY_DYNAMIC_DISPATCH(count_any)(tile, counts);
}

}  // namespace cairn::cpu
#endif
