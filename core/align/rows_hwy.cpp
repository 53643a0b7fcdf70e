#include "core/align/rows_hwy.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/image/plane.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/align/rows_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::align::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void sum_typed(const Image& image, std::int64_t first, int count, float gain, float* HWY_RESTRICT sums) {
  constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();
  // Far beyond any real sample, yet its square can be summed.
  constexpr float kLargest = 1e15F;
  for (int channel = 0; channel < image.channels(); ++channel) {
    const T* HWY_RESTRICT samples = image.plane<T>(channel).data() + first;
    if (channel == 0) {
      for (int x = 0; x < count; ++x) sums[x] = gain * samples[x];
    } else {
      for (int x = 0; x < count; ++x) sums[x] += gain * samples[x];
    }
  }
  if constexpr (std::is_floating_point_v<T>) {
    for (int x = 0; x < count; ++x) sums[x] = std::abs(sums[x]) < kLargest ? sums[x] : kMissing;
  }
  if (!image.has_alpha()) return;
  const T* HWY_RESTRICT alpha = image.alpha<T>().data() + first;
  for (int x = 0; x < count; ++x) sums[x] = alpha[x] == 0 ? kMissing : sums[x];
}

void sum_any(const Image& image, std::int64_t first, int count, float gain, float* sums) {
  with_sample_type(image.type(), [&]<class T>(T) { sum_typed<T>(image, first, count, gain, sums); });
}

void tame_row(const float* HWY_RESTRICT above, const float* HWY_RESTRICT row, const float* HWY_RESTRICT below,
              int count, float* HWY_RESTRICT tamed) {
  for (int x = 0; x < count; ++x) {
    float highest = larger(row[x - 1], row[x + 1]);
    float lowest = smaller(row[x - 1], row[x + 1]);
    float next_highest = lowest;
    float next_lowest = highest;
    const auto take = [&](float value) {
      next_highest = larger(next_highest, smaller(highest, value));
      highest = larger(highest, value);
      next_lowest = smaller(next_lowest, larger(lowest, value));
      lowest = smaller(lowest, value);
    };
    take(above[x - 1]);
    take(above[x]);
    take(above[x + 1]);
    take(below[x - 1]);
    take(below[x]);
    take(below[x + 1]);
    const float allowed = 2 * (next_highest - next_lowest);
    const float cooled = row[x] > next_highest + allowed ? next_highest : row[x];
    tamed[x] = cooled < next_lowest - allowed ? next_lowest : cooled;
  }
}

void interpolate_all(const Raster& raster, const float* HWY_RESTRICT xs, const float* HWY_RESTRICT ys,
                     int count, float* HWY_RESTRICT values) {
  const float* HWY_RESTRICT source = raster.values.data();
  const int width = raster.width;
  const auto last_x = static_cast<float>(width - 1);
  const auto last_y = static_cast<float>(raster.height - 1);
  // Lagrange's cubic: unlike Catmull and Rom's, it hardly moves fine detail.
  const auto weights = [](float t) {
    const float outer = t * (t - 1) * (1.0F / 6);
    const float inner = (t + 1) * (t - 2) * 0.5F;
    return std::array{outer * (2 - t), inner * (t - 1), -inner * t, outer * (t + 1)};
  };
  const hn::FixedTag<float, HWY_TARGET == HWY_SCALAR ? 1 : 4> tag;
  for (int i = 0; i < count; ++i) {
    const float x = smaller(last_x, larger(0.0F, xs[i]));
    const float y = smaller(last_y, larger(0.0F, ys[i]));
    const int left = larger(0, smaller(static_cast<int>(x) - 1, width - 4));
    const int top = larger(0, smaller(static_cast<int>(y) - 1, raster.height - 4));
    const auto across = weights(x - static_cast<float>(left + 1));
    const auto down = weights(y - static_cast<float>(top + 1));
    std::array<float, 4> columns{};
    for (std::size_t lane = 0; lane < columns.size(); lane += hn::Lanes(tag)) {
      const float* corner = source + std::int64_t{top} * width + left + lane;
      auto sum = hn::Zero(tag);
      for (int row = 0; row < 4; ++row)
        sum = hn::Add(sum, hn::Mul(hn::Set(tag, down[row]), hn::LoadU(tag, corner + row * width)));
      hn::StoreU(sum, tag, columns.data() + lane);
    }
    values[i] =
        (across[0] * columns[0] + across[1] * columns[1]) + (across[2] * columns[2] + across[3] * columns[3]);
  }
}

float dot_squares(const float* a, int a_pitch, const float* b, int b_pitch, int side) {
  // Sixteen partial sums, whatever the width of a vector.
  const hn::CappedTag<float, 16> tag;
  std::array<float, 16> sums{};
  for (std::size_t lane = 0; lane < sums.size(); lane += hn::Lanes(tag)) {
    auto sum = hn::Zero(tag);
    for (int x = 0; x < side; x += 16) {
      for (int y = 0; y < side; ++y) {
        sum = hn::Add(sum, hn::Mul(hn::LoadU(tag, a + y * a_pitch + x + lane),
                                   hn::LoadU(tag, b + y * b_pitch + x + lane)));
      }
    }
    hn::StoreU(sum, tag, sums.data() + lane);
  }
  float total = 0;
  for (int i = 0; i < 4; ++i) total += (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]);
  return total;
}

}  // namespace cairn::align::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::align {

HWY_EXPORT(sum_any);
HWY_EXPORT(tame_row);
HWY_EXPORT(interpolate_all);
HWY_EXPORT(dot_squares);

void sum_channels(const Image& image, std::int64_t first, int count, float gain, float* sums) {
  HWY_DYNAMIC_DISPATCH(sum_any)(image, first, count, gain, sums);
}

void tame_outliers(const float* above, const float* row, const float* below, int count, float* tamed) {
  HWY_DYNAMIC_DISPATCH(tame_row)(above, row, below, count, tamed);
}

void interpolate(const Raster& raster, const float* x, const float* y, int count, float* values) {
  HWY_DYNAMIC_DISPATCH(interpolate_all)(raster, x, y, count, values);
}

float dot(const float* a, int a_pitch, const float* b, int b_pitch, int side) {
  return HWY_DYNAMIC_DISPATCH(dot_squares)(a, a_pitch, b, b_pitch, side);
}

}  // namespace cairn::align
#endif
