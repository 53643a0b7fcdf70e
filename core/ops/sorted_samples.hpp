#pragma once

namespace cairn {

/// An array in rising order, as the rejection maths takes it.
struct SortedSamples {
  static constexpr bool kWhole = false;

  const float* values;

  double operator[](int index) const { return values[index]; }
};

}  // namespace cairn
