#pragma once

#include "core/image/shape.hpp"

namespace cairn {

struct EditWork;

/// What a step does to an image of some shape.
struct Effect {
  Shape shape;
  /// For forecasts of time: the bytes that its passes go through, and those that it looks up in the cache.
  std::int64_t bytes_passed = 0;
  std::int64_t bytes_tapped = 0;
  /// The stretch then takes 0 for the background's level.
  bool removes_background = false;
};

}  // namespace cairn
