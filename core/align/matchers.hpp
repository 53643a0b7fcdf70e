#pragma once

#include "core/align/align.hpp"

// The parts of match_frames(). Within them transforms lead from the reference to the frame.

namespace cairn::align {

Match match_stars(const Sketch& reference, const Sketch& frame, const std::stop_token& stop);
Match match_pictures(const Sketch& reference, const Sketch& frame, Motion richest,
                     const std::stop_token& stop);

/// A shift from the correlation of whole frames, in which bright things count most. It is less exact than
/// patches, but follows a small specimen that changes from frame to frame. The caller supplies the reason for
/// a failure.
Match match_whole(const Sketch& reference, const Sketch& frame, const std::stop_token& stop);

/// The shift of a body that both frames show alone on a dark ground, however far it has moved. It gives no
/// reason for a failure.
Match match_body(const Sketch& reference, const Sketch& frame, const std::stop_token& stop);

/// Whether a camera could have moved so: no mirror, no fold, and from about half to twice the size.
bool is_plausible(const Transform& transform, int width, int height);

/// The likeliest shifts between two rasters of one size, to the nearest pixel, by phase correlation.
std::vector<Transform> phase_correlate(const Raster& reference, const Raster& frame);

/// A rough transform from ORB keypoints, at any rotation and from half to twice the size.
std::optional<Transform> match_keypoints(const Raster& reference, const Raster& frame);

}  // namespace cairn::align
