#pragma once

#include <cstdint>
#include <variant>

#include "core/ops/formulas.hpp"

// The few primitives that a back end implements. Each writes all of its target's area and nothing else that
// matters. Whatever lies outside a source's area is ignored, which is also the rule for the image's border.

namespace cairn {

/// The extreme of the 2 × radius + 1 samples along the row. The source has all of the target's rows.
struct RowStep {
  Plane source;
  Plane target;
  Extreme extreme = Extreme::min;
  int radius = 0;
};

/// The same along the column. The source has all of the target's columns.
struct ColumnStep {
  Plane source;
  Plane target;
  Extreme extreme = Extreme::min;
  int radius = 0;
};

struct Tap {
  std::int16_t dx = 0;
  std::int16_t dy = 0;
};

struct TappedPlane {
  Plane plane;
  const Tap* taps = nullptr;
  int count = 0;
};

/// The extreme of the samples at the taps' offsets, in one plane or two.
struct GatherStep {
  TappedPlane first;
  TappedPlane second;
  Plane target;
  Extreme extreme = Extreme::min;
};

struct GreyStep {
  Plane red;
  Plane green;
  Plane blue;
  Plane target;
};

/// target = value, less `subtract` if there is one. Where `original` is missing (NaN, or 0 in `alpha`), the
/// target gets the neutral value if `hide` is set, else the original's. The target may be `value` itself.
struct DifferenceStep {
  Plane value;
  Plane subtract;
  Plane original;
  Plane alpha;
  Plane target;
  bool hide = false;
  Extreme hide_from = Extreme::min;
};

/// Each screen pixel shows the mean of a box of `reduction` × `reduction` samples of `region`, summed down
/// each column first so that back ends agree. For grey, all three planes are the same.
struct RenderStep {
  Plane red;
  Plane green;
  Plane blue;
  Plane alpha;
  Rect region;
  int reduction = 1;
  ToneRange range;
  const std::uint8_t* tone_table = nullptr;
  /// Four bytes a pixel; its top-left shows the region's.
  Plane target;
  ColourBalance balance = {};
};

/// The target is float, and is none of the formula's planes.
struct FormulaStep {
  formula::Any formula;
  Plane target;
};

using Step = std::variant<RowStep, ColumnStep, GatherStep, GreyStep, DifferenceStep, RenderStep, FormulaStep>;

/// What DifferenceStep does to one sample.
template <class T>
CAIRN_SHARED T difference_sample(const DifferenceStep& step, T value, T subtract, T original, T alpha) {
  const T result = step.subtract ? difference_of(value, subtract) : value;
  const bool missing = is_nan(original) || alpha == 0;
  return !missing ? result : step.hide ? neutral<T>(step.hide_from) : original;
}

/// What RenderStep makes of one screen pixel's boxes.
CAIRN_SHARED std::uint32_t rendered_pixel(const RenderStep& step, const BoxTotal& red, const BoxTotal& green,
                                          const BoxTotal& blue, float opacity) {
  return screen_pixel(step.balance.red(red), step.balance.green(green), step.balance.blue(blue), opacity,
                      step.range, step.tone_table);
}

}  // namespace cairn
