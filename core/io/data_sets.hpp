#pragma once

#include <filesystem>
#include <set>

namespace cairn {

/// Tells which of a run of files open the same frames as an earlier one, as those of one OME series do.
class DataSets {
 public:
  /// `series` is as for open_series().
  explicit DataSets(int series = 0) : series_(series) {}

  bool repeats(const std::filesystem::path& file);
  /// The files that hold frames of those that were asked about.
  const std::set<std::filesystem::path>& parts() const { return parts_; }

 private:
  int series_;
  std::set<std::filesystem::path> parts_;
};

}  // namespace cairn
