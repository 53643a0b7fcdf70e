#pragma once

#include <vector>

#include "core/image/metadata.hpp"
#include "core/image/shape.hpp"
#include "core/ops/choice.hpp"

// What a step's header needs. Edit lists the members that a step may have.

namespace cairn {

struct Sheet;
struct Volume;
class Gauge;

/// The values that a parameter takes.
struct Dial {
  double lowest = 0;
  double highest = 1;
  /// The part that a slider covers.
  double from = lowest;
  double to = highest;
  /// It may be left out when typed.
  bool optional = false;
};

/// From 0 to 1, with a default.
inline constexpr Dial kOptionalShare{0, 1, 0, 1, true};

/// What a step does to an image of some shape.
struct Effect {
  Shape shape;
  /// For forecasts of time: the bytes that its passes go through, and those that it looks up in the cache.
  std::int64_t bytes_passed = 0;
  std::int64_t bytes_tapped = 0;
};

/// Of a step that makes about this many passes over floats, and keeps the shape.
inline Effect in_float(const Shape& shape, int passes) {
  return {shape, byte_count(shape.samples(), SampleType::f32) * passes};
}

/// How much of an image a step needs at once.
enum class Extent { tile, slice, volume };

/// Throws Error unless the image has three channels.
void require_colour(const Shape& shape);

}  // namespace cairn
