#pragma once

#include "core/analysis/reference_choice.hpp"

// These add what the report's findings lack, and read no frame if they lack nothing. They set aside frames
// that cannot be read; one that cannot be aligned only gets FrameFindings::unaligned.

namespace cairn {

void measure_frames(JobLog& log, DecodeCache& supply, std::span<const Frame> frames);

/// Measures them too. A frame that is too unlike the reference, as in a focus bracket or after a long drift,
/// is aligned by way of its neighbours.
void align_frames(JobLog& log, DecodeCache& supply, std::span<const Frame> frames,
                  const ReferenceChoice& choice);

}  // namespace cairn
