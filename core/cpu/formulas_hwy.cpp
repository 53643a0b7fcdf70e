#include "core/cpu/formulas_hwy.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/formulas_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops over the shared maths, which the compiler vectorises once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace cairn::cpu::HWY_NAMESPACE {

template <class Formula>
HWY_NOINLINE HWY_FLATTEN void fill_row(const Formula one, int left, int right, int y,
                                       float* HWY_RESTRICT row) {
  for (int x = left; x < right; ++x) row[x - left] = settled(one(x, y));
}

/// A crop copies runs of samples.
void fill_row(const formula::Moved& moved, int left, int right, int y, float* row) {
  const Rect run{left + moved.across[2], moved.down[1] * y + moved.down[2], right - left, 1};
  if (moved.across[0] != 1 || !moved.source.area.contains(run))
    return fill_row<formula::Moved>(moved, left, right, y, row);
  std::copy_n(moved.source.at<float>(run.x, run.y), run.width, row);
}

/// The formula's sums in the formula's order, but a tap at a time for the whole row.
HWY_NOINLINE void blur_inner(const formula::Blurred& blur, int left, int count, int y,
                             float* HWY_RESTRICT row) {
  const Plane& source = blur.source;
  const float* const centre = source.at<float>(left, y);
  std::fill_n(row, count, 0.0F);
  for (int tap = 0; tap < blur.taps; ++tap) {
    const int dx = blur.vertical ? 0 : (tap + 1) * blur.spacing;
    const int dy = blur.vertical ? (tap + 1) * blur.spacing : 0;
    const float* const before = source.at<float>(left - dx, larger(y - dy, source.area.y));
    const float* const after = source.at<float>(left + dx, smaller(y + dy, source.area.bottom() - 1));
    const float weight = blur.weights[tap];
    for (int i = 0; i < count; ++i) row[i] += weight * formula::Blurred::pull(centre[i], before[i], after[i]);
  }
  for (int i = 0; i < count; ++i) row[i] = settled(centre[i] + row[i]);
}

void fill_row(const formula::Blurred& blur, int left, int right, int y, float* row) {
  const int reach = blur.vertical ? 0 : blur.taps * blur.spacing;
  const int first = std::clamp(blur.source.area.x + reach, left, right);
  const int end = std::clamp(blur.source.area.right() - reach, first, right);
  for (int x = left; x < first; ++x) row[x - left] = settled(blur(x, y));
  if (first < end) blur_inner(blur, first, end - first, y, row + (first - left));
  for (int x = end; x < right; ++x) row[x - left] = settled(blur(x, y));
}

void fill_part(const FormulaStep& step, const Rect& part) {
  std::visit(
      [&](const auto& one) {
        for (int y = part.y; y < part.bottom(); ++y)
          fill_row(one, part.x, part.right(), y, step.target.at<float>(part.x, y));
      },
      step.formula);
}

}  // namespace cairn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::cpu {

HWY_EXPORT(fill_part);

void run_part(const FormulaStep& step, const Rect& part) {
  HWY_DYNAMIC_DISPATCH(fill_part)(step, part);
}

}  // namespace cairn::cpu
#endif
