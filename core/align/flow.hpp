#pragma once

#include <stop_token>

#include "core/align/raster.hpp"
#include "core/ops/lattice.hpp"

namespace cairn::align {

/// How far the detail around each node lies from its place in a reference, in the raster's pixels.
struct Flow {
  Lattice lattice;
  std::vector<Shift> shifts = std::vector<Shift>(lattice.size());
  /// The variance of what still differs around each node.
  std::vector<float> misfits = std::vector<float>(lattice.size());
};

/// Lucas and Kanade's steps from coarse to fine, with neighbouring nodes held together as in Horn and
/// Schunck's method. Any number of threads may share it.
class FlowMatcher {
 public:
  enum class Cause {
    /// Moving air bends a picture smoothly, by a few pixels.
    air,
    /// Parallax and movers tear it, by any distance. Each node then also tries its neighbours' shifts, as in
    /// Kroeger and others, "Fast optical flow using dense inverse search", 2016.
    depth
  };

  /// `noise` is the standard deviation in a frame's raster. No pixel is missing, here or in a frame.
  FlowMatcher(const Raster& reference, int spacing, double noise, Cause cause);

  const Lattice& lattice() const { return tiers_.front().lattice; }
  /// The variance of the reference around each node.
  const std::vector<float>& contrasts() const { return tiers_.front().contrasts; }
  /// The frame lies roughly as the reference does, and is as bright.
  Flow match(const Raster& frame, const std::stop_token& stop) const;

 private:
  /// Sums over the pixels around a node: of the gradient, and of its products less their means.
  struct Structure {
    float count, x, y, xx, xy, yy;
  };
  struct Tier {
    Raster reference;
    Raster slope_x;
    Raster slope_y;
    Lattice lattice;
    std::vector<Structure> structures;
    std::vector<float> contrasts;
    float stiffness;
  };

  void add_tier(Raster reference, int spacing, double noise);
  void refine(const Tier& tier, const Raster& frame, Flow& flow) const;

  Cause cause_;
  std::vector<Tier> tiers_;
};

/// The flow of a frame, brought back onto its reference.
Raster unbent(const Raster& frame, const Flow& flow);

/// For each node, the energy of fine detail around it.
std::vector<float> detail_around(const Raster& raster, const Lattice& lattice);

}  // namespace cairn::align
