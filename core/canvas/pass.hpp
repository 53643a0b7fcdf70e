#pragma once

#include <functional>
#include <span>

#include "core/ops/plane_pool.hpp"

namespace cairn {

/// Part of an image, where a processor can reach it.
struct Layers {
  std::vector<HeldPlane> channels;
  HeldPlane alpha;
};

/// One pass's turn: it replaces the layers by new ones that cover `area`, using a processor's primitives.
struct PassWork {
  PlaneProcessor& processor;
  PlanePool& pool;
  Layers& layers;
  /// The whole of the image that the pass reads.
  Rect image;
  Rect area;
  /// Above 1, the image is a copy that is this many times smaller.
  int scale = 1;
  /// Whether samples may be missing, which costs extra work.
  bool masked = false;
  /// A plane for each new channel, where writing spares a copy; or none.
  std::span<const Plane> into = {};
  std::stop_token stop = {};

  void run(const Step& primitive) const { processor.run(primitive, stop); }
  Plane destination(std::size_t channel) const { return into.empty() ? Plane{} : into[channel]; }
  /// That part of `place`, or without one a plane from the pool.
  HeldPlane target(const Rect& part, SampleType type, const Plane& place) const {
    return place ? HeldPlane{place.cropped(part)} : pool.acquire(part, type);
  }

  /// A plane of floats over `part`.
  HeldPlane compute(const formula::Any& formula, const Rect& part, const Plane& place = {}) const;
  /// Replaces the layers' channels by `count` new ones. Each formula may read all the old ones.
  void make_channels(std::size_t count, const std::function<formula::Any(std::size_t)>& formula) const;
  void change_channels(const std::function<formula::Any(const Plane&, std::size_t)>& formula) const;
  const Plane& channel(std::size_t place) const { return layers.channels[place].plane; }
  /// A copy, for the processor, of floats that fill `part`.
  HeldPlane bring(std::span<const float> values, const Rect& part) const;
};

/// Work whose result at a pixel depends only on pixels near some place, so that it can be done in tiles.
struct Pass {
  std::function<void(const PassWork&)> run;
  /// The pixels that it reads to make an area, at some scale. Null for the same ones.
  std::function<Rect(const Rect& area, int scale)> reads = {};
  /// Of its result, at full size.
  Shape shape = {};
  /// It makes samples missing that were not.
  bool leaves_holes = false;
};

/// Two lists are equal if they hold the very same passes.
using Passes = std::vector<std::shared_ptr<const Pass>>;

/// The pixels of a copy that is `scale` times smaller.
Rect bounds_at(const Shape& shape, int scale);

/// What the passes read to make `area`, then what each of them has to make. `source` is the image that they
/// start from, at that scale.
std::vector<Rect> areas_for(const Passes& passes, const Rect& source, const Rect& area, int scale);

}  // namespace cairn
