#pragma once

#include <cmath>

#include "core/align/pair_moments.hpp"
#include "core/align/sketch.hpp"

// How frames of one size differ, measured on rasters that lie on each other.

namespace cairn::scene {

/// The sketch's level that these measures are made for.
const align::Level& working_level(const align::Sketch& sketch);

/// The frame's working level as the reference sees it; missing where the frame does not reach.
align::Raster laid_on(const align::Sketch& frame, const Transform& to_reference);
align::Raster laid_on(const align::Level& level, const Transform& to_reference, float gain = 1);

/// What gives `frame` the exposure of `model`.
float exposure_gain(const align::Raster& frame, const align::Raster& model);

/// Of the samples that both have; 0 if either is flat.
double correlation(const align::Raster& a, const align::Raster& b);

/// The share of the picture where they differ clearly, exposure aside.
double changed_share(const align::Raster& a, const align::Raster& b);

/// Whether most of the picture differs by little, beside its contrast.
bool mostly_same(const align::Raster& a, const align::Raster& b);

/// How far the picture reaches above its typical level, and below it.
struct Reach {
  double above = 0;
  double below = 0;
  double level = 0;
};
/// `outlying` is the share of samples at either end that do not count.
Reach reach_of(const align::Raster& raster, double outlying = 0.002);

}  // namespace cairn::scene
