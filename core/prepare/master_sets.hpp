#pragma once

#include "core/calibrate/masters.hpp"
#include "core/platform/paths.hpp"

namespace cairn {

/// The masters for each light.
struct MasterSets {
  /// By the light's path. One that is not listed, such as a reference that is not ticked, gets the first.
  std::map<std::string, std::size_t> set_of;
  std::vector<std::shared_ptr<const Masters>> sets;
  /// What each was made from: as in CalibrationSet.
  std::vector<std::pair<Calibration, std::optional<double>>> sources;
  /// The lights by which the masters' units and row order were judged.
  std::set<std::filesystem::path> first_lights;

  const Masters& of(const FrameKey& light) const {
    const auto found = set_of.find(platform::spelling(light.path));
    return *sets[found == set_of.end() ? 0 : found->second];
  }

  std::int64_t bytes() const {
    std::int64_t total = 0;
    for (const auto& masters : sets) total += masters->bytes();
    return total;
  }
};

}  // namespace cairn
