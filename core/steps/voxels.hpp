#pragma once

#include "core/ops/tone.hpp"
#include "core/steps/sheet.hpp"

namespace cairn {

/// One channel of a volume in floats, slice after slice, with NaN for what is missing.
struct Voxels {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t depth = 0;
  int channel = 0;
  std::span<float> values;
};

/// Replaces the volume's slices by ones of the same type, with what `change` makes of each channel.
void change_voxels(Volume& volume, const std::function<void(Voxels&)>& change);

/// Voxels of one object, side by side in a row.
struct VoxelRun {
  std::int64_t first = 0;
  int length = 0;
  /// Of the whole object.
  std::int64_t size = 0;
  bool touches_border = false;
};

/// What a thresholded image has beside 0, or 0 if it has nothing else. Throws Error if it is not one.
float object_value(const Voxels& voxels);

/// Its objects or its holes, by union-find over runs. Objects are joined by their corners too, and holes only
/// by their faces. What is missing counts as outside.
std::vector<VoxelRun> connected_runs(const Voxels& voxels, bool holes, const std::stop_token& stop);

}  // namespace cairn
