#pragma once

#include "core/catalog/catalog.hpp"

namespace cairn {

/// Compares the headers of the recipe's calibration files with those of the lights. Throws
/// FileError for a file that cannot calibrate them, and warns where exposure, gain or temperature differ.
/// Returns the recipe's files without those that play no part. Flats are compared with what corrects them
/// when their master is made, as lights.
Calibration check_calibration(JobLog& log, std::span<const Frame> lights);

}  // namespace cairn
