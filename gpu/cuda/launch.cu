#include "gpu/cuda/start.hpp"
#include "gpu/kernels/dispatch.hpp"

namespace cairn::gpu {

cudaError_t start_kernel(const Launch& launch, const KernelCall& call, cudaStream_t stream) {
  if (const auto* stage = std::get_if<TileCall>(&call)) return start_stage(launch, *stage, stream);
  cudaError_t status = cudaErrorUnknown;
  dispatch(call, Start{launch, stream, &status});
  return status;
}

}  // namespace cairn::gpu
