#pragma once

#include "core/catalog/master_kinds.hpp"

namespace cairn {

/// Lights that take the same masters.
struct CalibrationSet {
  Headers lights;
  Calibration files;
  /// Set if the dark is of another exposure, and is to be scaled to this one.
  std::optional<double> scaled_to = {};
};

/// What becomes of a role's files if none suits any light.
enum class Unsuited {
  /// For files that were only found beside the lights.
  left_out,
  /// For files that the user named: each light takes the nearest.
  used
};

/// Gives each readable light the darks of its exposure, gain, offset and temperature, the flats of its filter
/// and nearest night, and the bias and flat-darks that go with those.
std::vector<CalibrationSet> match_calibration(const Headers& lights, const Library& library,
                                              Unsuited unsuited);

struct Matched {
  /// What a recipe is to name, for the pipeline to come to the same sets.
  Calibration files;
  std::vector<CalibrationSet> sets;
};

/// Files that were `chosen` for a role are used even if they do not suit, in place of the library's others.
Matched match_with_choices(const Headers& lights, const Library& library,
                           const std::map<Role, Paths>& chosen);

/// Every file that a set uses, once. Matching these to the same lights gives the same sets.
Calibration files_in(std::span<const CalibrationSet> sets);

/// How many of the lights have no file of this role.
std::size_t count_lacking(std::span<const CalibrationSet> sets, Role role);

}  // namespace cairn
