#include "gpu/cuda/run_blocks.hpp"
#include "gpu/kernels/dispatch.hpp"

namespace cairn::gpu {

/// Never called: it makes nvcc compile each kernel that the dispatch can choose.
void name_step_kernels(const KernelCall& call) {
  dispatch(call, NameKernel());
}

}  // namespace cairn::gpu
