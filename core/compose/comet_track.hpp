#pragma once

#include "core/compose/composition.hpp"

namespace cairn {

/// Throws Error unless the first and the last frame say when they were taken, and differ in that.
void check_times(std::span<const Frame> frames);

/// The middle of each frame's exposure, in seconds. Nothing unless all say, and not all the same.
std::optional<std::vector<double>> times_of(const Composition& frames);

/// Looks for something that moves steadily among the stars.
std::optional<Track> find_moving_object(const Composition& frames, std::span<const double> times);

/// The reference's. The stacks of a target's filters share one, so that the comet lies in one place in all.
double moment_to_show(const Composition& frames, std::span<const double> times, const Track& track);

/// From the recipe's two places or a search, and then from the object's peak in many frames. Throws Error if
/// none is found.
Track track_of_comet(const Composition& frames, std::span<const double> times);

}  // namespace cairn
