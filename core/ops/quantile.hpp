#pragma once

#include <algorithm>
#include <vector>

namespace cairn {

/// The value with that share of the others below it. It reorders them.
template <class T>
double quantile(std::vector<T>& values, double share) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

}  // namespace cairn
