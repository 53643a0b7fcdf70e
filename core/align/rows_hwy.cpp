#include "core/align/rows_hwy.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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

}  // namespace cairn::align::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::align {

HWY_EXPORT(interpolate_any);
HWY_EXPORT(dot_squares);

void interpolate(const Raster& raster, Point first, Point step, int count, float* values) {
  HWY_DYNAMIC_DISPATCH(interpolate_any)(raster, first, step, count, values);
}

float dot(const float* a, int a_pitch, const float* b, int b_pitch, int side) {
  return HWY_DYNAMIC_DISPATCH(dot_squares)(a, a_pitch, b, b_pitch, side);
}

}  // namespace cairn::align
#endif
