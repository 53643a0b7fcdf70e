#pragma once

#include "core/stack/cells.hpp"

// What a frame shows, in a form whose brightness can be compared between frames.

namespace cairn {

/// Aperture photometry: the mean of the 5 × 5 cells around one, less the middle half of the ring around
/// those. NaN if any is missing.
double aperture_light(const Cells& cells, const Cells::Layer& layer, int centre);
/// Of that, as a share of one cell's noise.
inline constexpr double kApertureNoise = 0.31;
bool is_aperture_burnt(const Cells& cells, int centre);

/// The cells of the stars, and of whatever else stands well above its surroundings, the brightest first
/// but the burnt ones last.
/// Hot pixels are left out.
std::vector<int> find_lights(const Cells& cells);

/// Those of them that have no neighbour at the aperture's edge, whose light poor seeing would move across it.
/// All, if too few are so.
std::vector<int> isolated_among(const Cells& cells, const std::vector<int>& lights);

/// For each cell, whether it belongs to the one subject on an even black ground, such as a planet, or lies
/// near it. Empty if the frame is no such picture.
std::vector<bool> find_subject(const Cells& cells);

/// Whether the frame is filled with detail that is as often dark as bright, as a photograph is and a sky is
/// not.
bool is_filled_with_detail(const Cells& cells);

}  // namespace cairn
