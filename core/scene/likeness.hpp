#pragma once

#include <span>

#include "core/align/sketch.hpp"

// How frames of one size differ, measured on rasters that lie on each other.

namespace cairn::scene {

/// The sketch's level that these measures are made for.
const align::Level& working_level(const align::Sketch& sketch);

/// The frame's working level as the reference sees it; missing where the frame does not reach.
align::Raster laid_on(const align::Sketch& frame, const Transform& to_reference);

/// Of the samples that both have; 0 if either is flat.
double correlation(const align::Raster& a, const align::Raster& b);

/// The share of the picture where they differ clearly, exposure aside.
double changed_share(const align::Raster& a, const align::Raster& b);

/// Whether most of the picture differs by little, beside its contrast.
bool mostly_same(const align::Raster& a, const align::Raster& b);

/// Of the detailed parts of the picture, the share that even the best frame shows much less sharply than
/// another. It is near 0 unless the focus moves. `noise` is the standard deviation of the rasters' noise.
double share_sharper_elsewhere(std::span<const align::Raster> frames, double noise);

/// How far the picture reaches above its typical level, and below it.
struct Reach {
  double above = 0;
  double below = 0;
  double level = 0;
};
/// `outlying` is the share of samples at either end that do not count.
Reach reach_of(const align::Raster& raster, double outlying = 0.002);

}  // namespace cairn::scene
