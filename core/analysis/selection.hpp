#pragma once

#include "core/catalog/catalog.hpp"

// From findings to the frames that take part. Nothing here reads a frame.

namespace cairn {

/// The best first.
std::vector<Frame> by_merit(std::span<const Frame> frames, const Findings& findings);

/// The stack's frame that `key` names. Each stack of a file with two axes takes the one at the same place, so
/// that the pages lie alike.
Frame reference_in(std::span<const Frame> stack, const FrameKey& key, const Catalog& catalog);

/// What the findings say of these frames' quality, with their sharpness on one scale.
std::vector<std::optional<FrameQuality>> qualities_of(std::span<const Frame> frames,
                                                      const Findings& findings);

/// Nothing for a frame that has no transform, or is better left as it is than interpolated.
std::optional<Transform> movement_of(const Frame& frame, const Findings& findings);

/// Leaves out all but the best `percent`, and if frames are `aligned` sets aside those that could not be.
/// Returns the rest, with their movements. Throws if a bad frame stops the job, or none is left.
std::vector<Frame> keep_usable(std::vector<Frame> frames, const Findings& findings, double percent,
                               bool aligned, Catalog& catalog, Diagnostics& diagnostics);

/// The one of most merit, or the middle one if they were not all measured.
const Frame& best_of(std::span<const Frame> frames, const Findings& findings);

/// What all of the frames cover once they have moved. If that is under half of the picture it warns, and a
/// crop that the user did not ask for takes nothing. Otherwise it throws Error if they share nothing.
Rect cropped_area(std::span<const Frame> frames, bool asked_for, Diagnostics& diagnostics,
                  const std::stop_token& stop);

}  // namespace cairn
