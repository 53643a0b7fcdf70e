#pragma once

#include <algorithm>
#include <cstdint>

#include "core/image/error.hpp"

namespace cairn::io {

/// Calls `work(first, count)` over 0 to `total`, in pieces short enough that cancelling is prompt.
template <class Work>
void in_pieces(std::int64_t total, const std::stop_token& stop, const Work& work) {
  constexpr std::int64_t kLongest = 1 << 20;
  for (std::int64_t first = 0; first < total; first += kLongest) {
    throw_if_cancelled(stop);
    work(first, std::min(kLongest, total - first));
  }
}

}  // namespace cairn::io
