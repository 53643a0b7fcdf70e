#include "core/cpu/measure_hwy.hpp"

#include <algorithm>

#include "core/ops/measure_maths.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/measure_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::cpu::HWY_NAMESPACE {

#include "core/cpu/blocks_inl.hpp"

HWY_FLATTEN void sum_any(const Planes& planes, int y, float gain, float* HWY_RESTRICT sums) {
  const int count = planes.area().width;
  if (planes.channels == 3) {
    const float* HWY_RESTRICT red = planes.at(planes.area().x, y, 0);
    const std::ptrdiff_t step = planes.step;
    return in_whole_vectors(count, [&](int x) {
      sums[x] = usable_light(gain * red[x] + gain * red[x + step] + gain * red[x + 2 * step]);
    });
  }
  for (int channel = 0; channel < planes.channels; ++channel) {
    const float* HWY_RESTRICT samples = planes.at(planes.area().x, y, channel);
    if (channel == 0) {
      for (int x = 0; x < count; ++x) sums[x] = gain * samples[x];
    } else {
      for (int x = 0; x < count; ++x) sums[x] += gain * samples[x];
    }
  }
  for (int x = 0; x < count; ++x) sums[x] = usable_light(sums[x]);
}

HWY_FLATTEN void suppress_any(const float* HWY_RESTRICT above, const float* HWY_RESTRICT row,
                              const float* HWY_RESTRICT below, int count, float* HWY_RESTRICT cleaned) {
  in_whole_vectors(count, [&](int x) {
    cleaned[x] = without_outlier([&](int across, int down) {
      return (down < 0 ? above : down > 0 ? below : row)[x + across];
    });
  });
}

HWY_FLATTEN void total_columns(const Plane& strip, float least, float* HWY_RESTRICT sums,
                               float* HWY_RESTRICT counts, float* HWY_RESTRICT peaks) {
  const int width = strip.area.width;
  std::fill_n(sums, width, 0.0F);
  std::fill_n(counts, width, 0.0F);
  std::fill_n(peaks, width, SquareTotal::kNoPeak);
  for (int y = strip.area.y; y < strip.area.bottom(); ++y) {
    const float* HWY_RESTRICT samples = strip.at<float>(strip.area.x, y);
    for (int x = 0; x < width; ++x) {
      SquareTotal column{sums[x], counts[x], peaks[x]};
      column.add(samples[x], least);
      sums[x] = column.sum;
      counts[x] = column.count;
      peaks[x] = column.peak;
    }
  }
}

}  // namespace cairn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::cpu {

HWY_EXPORT(sum_any);
HWY_EXPORT(suppress_any);
HWY_EXPORT(total_columns);

void sum_channels(const Planes& planes, int y, float gain, float* sums) {
  HWY_DYNAMIC_DISPATCH(sum_any)(planes, y, gain, sums);
}

void suppress_outliers(const float* above, const float* row, const float* below, int count, float* cleaned) {
  HWY_DYNAMIC_DISPATCH(suppress_any)(above, row, below, count, cleaned);
}

void total_squares(const Plane& strip, float least, float* room, float* means, float* peaks) {
  const std::ptrdiff_t width = strip.area.width;
  const int size = strip.area.height;
  HWY_DYNAMIC_DISPATCH(total_columns)(strip, least, room, room + width, room + 2 * width);
  for (std::ptrdiff_t square = 0; square < width / size; ++square) {
    SquareTotal total;
    for (std::ptrdiff_t x = square * size; x < (square + 1) * size; ++x)
      total.add({room[x], room[width + x], room[2 * width + x]});
    means[square] = total.mean(size);
    peaks[square] = larger(peaks[square], total.peak);
  }
}

}  // namespace cairn::cpu
#endif
