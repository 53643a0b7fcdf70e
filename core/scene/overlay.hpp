#pragma once

#include "core/scene/readings.hpp"

// The trial of alignment.

namespace cairn::scene {

/// The sample's frames, laid on its reference as far as they can be.
struct Overlay {
  std::vector<align::Raster> rasters;
  /// How each was laid. One that could not be aligned lies as its neighbour does.
  std::vector<Transform> transforms;
  /// For each other frame that could be aligned: how far it moves.
  std::vector<double> movements;
};

/// What takes one of the sample's frames onto another, found on a coarse level.
std::optional<Transform> match_roughly(const Sample& sample, std::size_t reference, std::size_t frame,
                                       Alignment method);

/// With Alignment::none the frames lie as they are, and none counts as aligned.
Overlay overlay(const Sample& sample, Alignment method);

bool mostly_aligned(const Sample& sample, const Overlay& laid);
/// Whether the camera does.
bool moves(const Overlay& laid);
double farthest_movement(const Overlay& laid);

/// How unlike the reference frames are, as they lie and once they are moved: 0 for the same picture at any
/// exposure, and 1 for unrelated ones.
struct Misfit {
  double still = 0;
  double moved = 0;

  /// The share that alignment does not remove.
  double left() const { return still > 0 ? moved / still : 1; }
};
Misfit misfit_of(const Sample& sample, std::size_t frame, const align::Raster& laid);
/// The mean over the frames that move.
Misfit misfit_of(const Sample& sample, const Overlay& laid);

/// Crop::common, unless what the frames share lacks the subject or much of the picture.
Crop crop_for(const Sample& sample, const Overlay& laid);

}  // namespace cairn::scene
