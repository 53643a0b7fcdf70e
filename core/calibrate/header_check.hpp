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

struct CheckedCalibration {
  /// Those that play a part.
  Calibration files;
  /// Set if what the dark holds beyond the bias is to be multiplied by this.
  std::optional<double> dark_scale;
};

/// Compares the headers of calibration files with those of the lights. Throws FileError for a file that
/// cannot calibrate them, unless `skip_bad` is set and others of its kind can, and warns where exposure,
/// gain, temperature or filter differ. Flats are compared with what corrects them when their master is made,
/// as lights.
CheckedCalibration check_calibration(Calibration given, const Lights& lights, bool skip_bad,
                                     Runtime& runtime);

}  // namespace cairn
