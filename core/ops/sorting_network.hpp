#pragma once

#include "core/image/sample.hpp"

// Batcher's odd-even merge sort. Its exchanges do not depend on the data, so one run sorts a vector of
// pixels.

namespace cairn {

/// Calls exchange(i, j), i < j, in an order that sorts `count` values. It finishes each small block before
/// the next, which keeps the work in the cache.
template <class Exchange>
constexpr void sorting_network(int count, Exchange&& exchange) {
  for (int end = 2; end < 2 * count; end += 2) {
    for (int size = 2; end % size == 0 && size < 2 * count; size *= 2) {
      const int first = end - size;
      const int half = size / 2;
      if (first + half >= count) continue;
      for (int gap = half; gap > 0; gap /= 2) {
        for (int run = first + gap % half; run + gap < end; run += 2 * gap) {
          for (int i = run; i < run + gap && i + gap < count; ++i) exchange(i, i + gap);
        }
      }
    }
  }
}

}  // namespace cairn
