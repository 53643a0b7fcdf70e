#include "core/steps/fill_holes.hpp"

#include "core/steps/voxels.hpp"

namespace cairn::step {

void FillHoles::apply(Volume& volume) {
  change_voxels(volume, [&](Voxels& voxels) {
    const float object = object_value(voxels);
    for (const VoxelRun& run : connected_runs(voxels, true, volume.stop)) {
      if (!run.touches_border) std::ranges::fill(voxels.values.subspan(run.first, run.length), object);
    }
  });
}

}  // namespace cairn::step
