#include "core/cpu/pointwise_hwy.hpp"

#include <algorithm>
#include <array>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/pointwise_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops over the shared maths, which the compiler vectorises once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace cairn::cpu::HWY_NAMESPACE {

template <class T>
void grey_rows(const GreyStep& step, Rect part) {
  for (int y = part.y; y < part.bottom(); ++y) {
    const T* red = step.red.at<T>(part.x, y);
    const T* green = step.green.at<T>(part.x, y);
    const T* blue = step.blue.at<T>(part.x, y);
    T* HWY_RESTRICT target = step.target.at<T>(part.x, y);
    for (int i = 0; i < part.width; ++i) target[i] = grey_of(red[i], green[i], blue[i]);
  }
}

template <class T>
void combine_rows(const DifferenceStep step,
                  Rect part) {               // NOLINT(performance-unnecessary-value-param): no aliasing
  const std::vector<T> ones(part.width, 1);  // Stands in for an absent plane: neither missing nor read.
  for (int y = part.y; y < part.bottom(); ++y) {
    const T* value = step.value.at<T>(part.x, y);
    const T* subtract = step.subtract ? step.subtract.at<T>(part.x, y) : ones.data();
    const T* original = step.original ? step.original.at<T>(part.x, y) : ones.data();
    const T* alpha = step.alpha ? step.alpha.at<T>(part.x, y) : ones.data();
    T* target = step.target.at<T>(part.x, y);
#ifndef __clang__
#pragma GCC ivdep  // The target may be the value itself, which is harmless.
#endif
    for (int i = 0; i < part.width; ++i)
      target[i] = difference_sample(step, value[i], subtract[i], original[i], alpha[i]);
  }
}

/// Totals of the boxes, `reduction` wide, that lie side by side in `strip`.
template <class T>
void total_boxes(const Plane& plane, Rect strip, int reduction, float* HWY_RESTRICT sums,
                 float* HWY_RESTRICT counts, BoxTotal* boxes) {
  constexpr bool kCanMiss = std::is_floating_point_v<T>;
  std::fill_n(sums, strip.width, 0.0F);
  if (kCanMiss) std::fill_n(counts, strip.width, 0.0F);
  for (int y = strip.y; y < strip.bottom(); ++y) {
    const T* row = plane.at<T>(strip.x, y);
    for (int i = 0; i < strip.width; ++i) {
      sums[i] += is_nan(row[i]) ? 0.0F : static_cast<float>(row[i]);
      if (kCanMiss) counts[i] += is_nan(row[i]) ? 0.0F : 1.0F;
    }
  }
  for (int first = 0; first < strip.width; first += reduction) {
    const int end = smaller(first + reduction, strip.width);
    BoxTotal box{0, kCanMiss ? 0 : static_cast<float>(std::int64_t{end - first} * strip.height)};
    for (int i = first; i < end; ++i) {
      box.sum += sums[i];
      if (kCanMiss) box.count += counts[i];
    }
    *boxes++ = box;
  }
}

template <class T>
void render_rows(const RenderStep& step, Rect part) {
  const int side = step.reduction;
  const bool grey = step.red.data == step.green.data;
  std::vector<float> columns(std::size_t{2} * part.width * side);
  std::vector<BoxTotal> totals(std::size_t{4} * part.width);
  BoxTotal* const red = totals.data();
  BoxTotal* const green = grey ? red : red + part.width;
  BoxTotal* const blue = grey ? red : red + 2 * part.width;
  BoxTotal* const alpha = red + 3 * part.width;
  const RenderStep local = step;  // Stores to the target cannot alias a copy, so it stays in registers.
  float* const sums = columns.data();
  float* const counts = sums + columns.size() / 2;

  for (int y = part.y; y < part.bottom(); ++y) {
    const Rect strip = Rect{step.region.x + (part.x - step.target.area.x) * side,
                            step.region.y + (y - step.target.area.y) * side, part.width * side, side}
                           .clipped(step.region);
    total_boxes<T>(step.red, strip, side, sums, counts, red);
    if (!grey) total_boxes<T>(step.green, strip, side, sums, counts, green);
    if (!grey) total_boxes<T>(step.blue, strip, side, sums, counts, blue);
    if (step.alpha) total_boxes<T>(step.alpha, strip, side, sums, counts, alpha);
    auto* target = step.target.at<std::uint32_t>(part.x, y);
    for (int i = 0; i < part.width; ++i) {
      const float opacity = step.alpha ? opacity_of<T>(alpha[i]) : 1;
      target[i] = rendered_pixel(local, red[i], green[i], blue[i], opacity);
    }
  }
}

void grey_part(const GreyStep& step, const Rect& part) {
  with_sample_type(step.target.type, [&]<class T>(T) { grey_rows<T>(step, part); });
}

void combine_part(const DifferenceStep& step, const Rect& part) {
  with_sample_type(step.target.type, [&]<class T>(T) { combine_rows<T>(step, part); });
}

void render_part(const RenderStep& step, const Rect& part) {
  with_sample_type(step.red.type, [&]<class T>(T) { render_rows<T>(step, part); });
}

}  // namespace cairn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::cpu {

HWY_EXPORT(grey_part);
HWY_EXPORT(combine_part);
HWY_EXPORT(render_part);

void run_part(const GreyStep& step, const Rect& part) {
  HWY_DYNAMIC_DISPATCH(grey_part)(step, part);
}

void run_part(const DifferenceStep& step, const Rect& part) {
  HWY_DYNAMIC_DISPATCH(combine_part)(step, part);
}

void run_part(const RenderStep& step, const Rect& part) {
  HWY_DYNAMIC_DISPATCH(render_part)(step, part);
}

}  // namespace cairn::cpu
#endif
