#pragma once

#include "core/catalog/catalog.hpp"

namespace cairn {

/// The frames to be calibrated.
struct Lights {
  std::vector<Frame> frames;
  Debayer debayer = Debayer::automatic;
  /// The full scale of float ones that record none.
  std::optional<double> guessed_scale = {};
  /// Whether a dark of another exposure is scaled to theirs, given a bias.
  bool scales_dark = false;
};

/// Compares the headers of calibration files with those of the lights. Throws FileError for a file that
/// cannot calibrate them, unless `skip_bad` is set and others of its kind can, and warns where exposure, gain
/// or temperature differ. Returns the files that play a part. Flats are compared with what corrects them when
/// their master is made, as lights.
Calibration check_calibration(Calibration given, const Lights& lights, bool skip_bad, Runtime& runtime);

}  // namespace cairn
