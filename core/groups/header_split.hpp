#pragma once

#include "core/catalog/header.hpp"

namespace cairn {

/// Lights whose headers and names give no reason to keep them apart.
struct Alike {
  Headers files;
  /// The channel or position that their names give, such as "ch01".
  std::string label = {};
  /// Whether the headers say that all show one thing, so that their pixels need not be looked at.
  bool is_one_target = false;
};

/// The target in a header; empty for a placeholder such as "Unknown".
std::string target_of(const FileHeader& file);

/// Splits readable lights by target, pointing, filter, camera, size, binning and pixel size, by the channel,
/// position and volume in their names, and by a camera's pauses and brackets. They keep their order.
std::vector<Alike> split_by_headers(const Headers& lights);

/// Whether a file that has just come is one more light like the run's latest. Any other may belong to another
/// group, or change the calibration.
bool continues_the_run(const Headers& run, const SharedHeader& file);

}  // namespace cairn
