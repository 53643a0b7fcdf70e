#pragma once

#include "core/scene/readings.hpp"

namespace cairn::scene {

/// The sample's frames, laid on its reference as far as they can be.
struct Overlay {
  std::vector<align::Raster> rasters;
  /// For each other frame that could be aligned: how far it moves, and the share of it that then differs.
  std::vector<double> movements;
  std::vector<double> changes;
};

Overlay overlay(const Sample& sample, Alignment method);

bool mostly_aligned(const Sample& sample, const Overlay& laid);
/// Whether the camera does.
bool moves(const Overlay& laid);
/// Whether moving the frames removes most of how they differ.
bool alignment_explains(const Sample& sample, const Overlay& laid);
/// Whether no frame is sharp everywhere that another is.
bool focus_moves(const Sample& sample, const Overlay& laid);

}  // namespace cairn::scene
