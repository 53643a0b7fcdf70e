#include "gpu/cuda/start.hpp"
#include "gpu/kernels/combine_dispatch.hpp"

namespace cairn::gpu {

cudaError_t start_stage(const Launch& launch, const TileCall& call, cudaStream_t stream) {
  cudaError_t status = cudaErrorUnknown;
  dispatch_stage(call, Start{launch, stream, &status});
  return status;
}

}  // namespace cairn::gpu
