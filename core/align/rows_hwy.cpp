#include "core/align/rows_hwy.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/align/interruptible.hpp"
#include "core/image/plane.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/align/rows_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::align::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kLineStep>;
using Vector = hn::Vec<Floats>;

/// Lagrange's cubic through four values, `t` beyond the second. It shifts fine detail less than the
/// Catmull-Rom spline does, which would bias the positions of patches.
HWY_INLINE Vector cubic(Vector t, Vector a, Vector b, Vector c, Vector d) {
  const Floats tag;
  const Vector bend = hn::Add(hn::Sub(a, b), hn::Sub(c, b));
  const Vector twist = hn::Sub(hn::Add(hn::Sub(b, c), hn::Sub(d, c)), bend);
  const Vector one = hn::Set(tag, 1);
  const Vector curve = hn::Add(hn::Mul(bend, hn::Set(tag, 0.5F)),
                               hn::Mul(twist, hn::Mul(hn::Add(t, one), hn::Set(tag, 1.0F / 6))));
  return hn::Add(b, hn::Mul(t, hn::Add(hn::Sub(c, b), hn::Mul(hn::Sub(t, one), curve))));
}

void interpolate_any(const Raster& raster, Point first, Point step, int count, float* values) {
  const Floats tag;
  const hn::RebindToSigned<Floats> whole;
  const float* source = raster.values.data();
  const int width = raster.width;
  for (int i = 0; i < count; i += static_cast<int>(hn::Lanes(tag))) {
    // Returns the first of four taps, and leaves how far the place is beyond the second.
    const auto locate = [&](double start, double pace, int size, Vector& beyond) {
      const Vector place =
          hn::Add(hn::Set(tag, static_cast<float>(start)),
                  hn::Mul(hn::Iota(tag, static_cast<float>(i)), hn::Set(tag, static_cast<float>(pace))));
      const Vector inside =
          hn::Min(hn::Max(place, hn::Zero(tag)), hn::Set(tag, static_cast<float>(size - 1)));
      const auto second =
          hn::Min(hn::Max(hn::ConvertTo(whole, inside), hn::Set(whole, 1)), hn::Set(whole, size - 3));
      beyond = hn::Sub(inside, hn::ConvertTo(tag, second));
      return hn::Sub(second, hn::Set(whole, 1));
    };
    Vector across;
    Vector down;
    const auto corners =
        hn::Add(locate(first.x, step.x, width, across),
                hn::Mul(locate(first.y, step.y, raster.height, down), hn::Set(whole, width)));
    // Frames are seldom turned far, so the taps mostly lie side by side.
    const int corner = hn::GetLane(corners);
    const bool in_a_row = hn::AllTrue(whole, hn::Eq(corners, hn::Iota(whole, corner)));
    const auto row = [&](int y) {
      const auto tap = [&](int x) {
        return in_a_row ? hn::LoadU(tag, source + corner + y * width + x)
                        : hn::GatherIndex(tag, source + y * width + x, corners);
      };
      return cubic(across, tap(0), tap(1), tap(2), tap(3));
    };
    hn::StoreU(cubic(down, row(0), row(1), row(2), row(3)), tag, values + i);
  }
}

float dot_squares(const float* a, int a_pitch, const float* b, int b_pitch, int side) {
  // Sixteen partial sums, whatever the width of a vector.
  const hn::CappedTag<float, 16> tag;
  std::array<float, 16> sums{};
  for (std::size_t lane = 0; lane < sums.size(); lane += hn::Lanes(tag)) {
    auto even = hn::Zero(tag);
    auto odd = even;
    for (int x = 0; x < side; x += 16) {
      const auto product = [&](std::ptrdiff_t y) {
        return hn::Mul(hn::LoadU(tag, a + y * a_pitch + x + lane),
                       hn::LoadU(tag, b + y * b_pitch + x + lane));
      };
      for (int y = 0; y < side; y += 4) {
        even = hn::Add(even, hn::Add(product(y), product(y + 2)));
        odd = hn::Add(odd, hn::Add(product(y + 1), product(y + 3)));
      }
    }
    hn::StoreU(hn::Add(even, odd), tag, sums.data() + lane);
  }
  float total = 0;
  for (int i = 0; i < 4; ++i) total += (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]);
  return total;
}

void soften_any(Raster& raster) {
  const int width = raster.width;
  std::vector<float> above(raster.row(0), raster.row(0) + width);
  std::vector<float> sums(width + 2);
  for (int y = 0; y < raster.height; ++y) {
    float* row = raster.row(y);
    const float* below = raster.row(std::min(y + 1, raster.height - 1));
    for (int x = 0; x < width; ++x) sums[x + 1] = above[x] + 2 * row[x] + below[x];
    sums.front() = sums[1];
    sums.back() = sums[width];
    std::copy_n(row, width, above.begin());
    for (int x = 0; x < width; ++x) row[x] = (sums[x] + 2 * sums[x + 1] + sums[x + 2]) / 16;
  }
}

Raster halved_any(const Raster& raster) {
  const int width = raster.width;
  Raster half(width / 2, raster.height / 2);
  std::vector<float> padded(width + 4);
  float* sums = padded.data() + 2;
  const auto binomial = [](float a, float b, float c, float d, float e, float f) {
    return (a + f + 5 * (b + e) + 10 * (c + d)) / 32;
  };
  for (int y = 0; y < half.height; ++y) {
    std::array<const float*, 6> rows{};
    for (int i = 0; i < 6; ++i) rows[i] = raster.row(std::clamp(2 * y - 2 + i, 0, raster.height - 1));
    for (int x = 0; x < width; ++x)
      sums[x] = binomial(rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x]);
    sums[-2] = sums[-1] = sums[0];
    sums[width + 1] = sums[width] = sums[width - 1];
    float* result = half.row(y);
    for (std::int64_t x = 0; x < half.width; ++x) {
      const float* at = sums + 2 * x;
      result[x] = binomial(at[-2], at[-1], at[0], at[1], at[2], at[3]);
    }
  }
  return half;
}

}  // namespace cairn::align::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::align {

HWY_EXPORT(interpolate_any);
HWY_EXPORT(dot_squares);
HWY_EXPORT(soften_any);
HWY_EXPORT(halved_any);

void soften(Raster& raster) {
  Interruptible::check();
  HWY_DYNAMIC_DISPATCH(soften_any)(raster);
}

Raster halved(const Raster& raster) {
  return HWY_DYNAMIC_DISPATCH(halved_any)(raster);
}

void interpolate(const Raster& raster, Point first, Point step, int count, float* values) {
  HWY_DYNAMIC_DISPATCH(interpolate_any)(raster, first, step, count, values);
}

float dot(const float* a, int a_pitch, const float* b, int b_pitch, int side) {
  return HWY_DYNAMIC_DISPATCH(dot_squares)(a, a_pitch, b, b_pitch, side);
}

}  // namespace cairn::align
#endif
