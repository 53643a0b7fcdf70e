#pragma once

#include <span>
#include <vector>

#include "core/ops/footprint_plan.hpp"
#include "core/ops/plane_pool.hpp"

namespace cairn {

/// Part of an image, where a processor can reach it.
struct Layers {
  std::vector<HeldPlane> channels;
  HeldPlane alpha;
};

/// Turns edits into a processor's steps, the same for every back end.
struct EditRunner {
  PlaneProcessor& processor;
  PlanePool& pool;
  Rect image;
  /// Whether samples may be missing, which costs extra steps.
  bool masked = false;
  std::stop_token stop = {};

  /// The edited layers over `wanted`. The source covers it and the edits' reach, as far as the image goes.
  /// The last edit writes to `into`, a plane for each channel, if that is given.
  Layers run(Layers source, std::span<const Edit> edits, const Rect& wanted,
             std::span<const Plane> into = {}) const;

 private:
  /// One channel on its way through a morphology edit.
  struct Channel {
    const Morph& morph;
    const FootprintPlan& plan;
    Plane original;
    Plane alpha;
  };

  HeldPlane morph(const Channel& channel, const Rect& wanted, const Plane& into) const;
  HeldPlane extreme(const Channel& channel, HeldPlane source, Extreme which, const Rect& wanted,
                    const Plane& into) const;
  HeldPlane box(const Plane& source, int radius, Extreme which, const Rect& wanted, const Plane& into) const;
  HeldPlane target(const Rect& area, SampleType type, const Plane& into) const;
};

}  // namespace cairn
