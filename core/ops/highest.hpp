#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>

namespace cairn {

/// Of the samples and `least`. It passes over NaN and infinity.
template <class T>
T highest_finite(std::span<const T> samples, T least = 0) {
  constexpr std::size_t kLanes = 32;  // Separate maxima let the compiler vectorise floats too.
  std::array<T, kLanes> maxima{};
  maxima.fill(least);
  const auto raise = [](T& maximum, T sample) {
    maximum = sample > maximum && sample <= std::numeric_limits<T>::max() ? sample : maximum;
  };
  std::size_t i = 0;
  for (; i + kLanes <= samples.size(); i += kLanes) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < kLanes; ++lane) raise(maxima[lane], samples[i + lane]);
  }
  for (; i < samples.size(); ++i) raise(maxima[0], samples[i]);
  return std::ranges::max(maxima);
}

}  // namespace cairn
