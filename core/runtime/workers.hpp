#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

namespace cairn {

/// What is to be done in order, once a piece of work is ready. It may be empty.
using InTurn = std::function<void()>;

/// Numbered pieces of work on a job's threads. Both throw Cancelled, or what a piece threw.
struct Workers {
  int threads = 1;
  std::stop_token stop = {};

  void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) const;
  /// Does as many pieces at once as there are threads and as `room` allows, but at least one.
  void in_order(std::size_t count, std::int64_t room, const std::function<InTurn(std::size_t)>& work) const;
};

}  // namespace cairn
