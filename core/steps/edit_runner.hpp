#pragma once

#include "core/ops/plane_pool.hpp"
#include "core/steps/edit.hpp"

namespace cairn {

/// Part of an image, where a processor can reach it.
struct Layers {
  std::vector<HeldPlane> channels;
  HeldPlane alpha;
};

/// Turns edits into a processor's primitives, the same for every back end.
struct EditRunner {
  PlaneProcessor& processor;
  PlanePool& pool;
  Rect image;
  /// Whether samples may be missing, which costs extra passes.
  bool masked = false;
  std::stop_token stop = {};

  /// The edited layers over `wanted`. The source covers it and the edits' reach, as far as the image goes.
  /// The last edit writes to `into`, a plane for each channel, if that is given.
  Layers run(Layers source, std::span<const Edit> edits, const Rect& wanted,
             std::span<const Plane> into = {}) const;

  void run(const Step& primitive) const { processor.run(primitive, stop); }
  /// That part of `into`, or without one a plane from the pool.
  HeldPlane target(const Rect& area, SampleType type, const Plane& into) const {
    return into ? HeldPlane{into.cropped(area)} : pool.acquire(area, type);
  }
};

/// One edit's turn: it replaces the layers by edited ones that cover `area`.
struct EditWork {
  const EditRunner& runner;
  Layers& layers;
  Rect area;
  std::span<const Plane> into;

  /// Where writing a channel spares a copy; no plane if there is no such place.
  Plane destination(std::size_t channel) const { return into.empty() ? Plane{} : into[channel]; }
};

}  // namespace cairn
