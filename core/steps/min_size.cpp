#include "core/steps/min_size.hpp"

#include "core/steps/voxels.hpp"

namespace cairn::step {

void MinSize::apply(Volume& volume) const {
  change_voxels(volume, [&](Voxels& voxels) {
    if (object_value(voxels) == 0) return;
    for (const VoxelRun& run : connected_runs(voxels, false, volume.stop)) {
      if (run.size < pixels) std::ranges::fill(voxels.values.subspan(run.first, run.length), 0.0F);
    }
  });
}

}  // namespace cairn::step
