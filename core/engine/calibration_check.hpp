#pragma once

#include "core/engine/batch.hpp"

namespace cairn {

/// Compares the headers of the recipe's calibration files with those of the lights and of each other. Throws
/// FileError for a file that cannot calibrate them, and warns where exposure, gain or temperature differ.
/// Returns the recipe's files without those that play no part.
Calibration check_calibration(JobLog& log, std::span<const FrameRef> lights);

}  // namespace cairn
