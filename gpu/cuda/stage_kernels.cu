#include "gpu/cuda/run_blocks.hpp"
#include "gpu/kernels/combine_dispatch.hpp"

namespace cairn::gpu {

/// Never called: it makes nvcc compile each kernel that the dispatch can choose.
void name_stage_kernels(const TileCall& call) {
  dispatch_stage(call, NameKernel());
}

}  // namespace cairn::gpu
