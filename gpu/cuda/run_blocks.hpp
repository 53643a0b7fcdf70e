#pragma once

#include "gpu/kernels/vector.hpp"

// Runs a kernel's source as CUDA blocks. Only for .cu files.

namespace cairn::gpu {

template <class Local>
struct ThreadLocals {
  Local mine;

  CAIRN_KERNEL Local& operator[](int /*thread*/) { return mine; }

  template <class Read>
  CAIRN_KERNEL std::uint32_t from_next_lane(int /*thread*/, const Read& read) const {
    return __shfl_down_sync(0xFFFFFFFFU, read(mine), 1);
  }
};

struct CudaBlock {
  int x;
  int y;
  int threads;
  Vector* shared;

  template <class Phase>
  CAIRN_KERNEL void each(const Phase& phase) const {
    const int thread = static_cast<int>(threadIdx.x);
    __builtin_assume(thread >= 0);
    phase(thread);
  }

  CAIRN_KERNEL void sync() const { __syncthreads(); }

  template <class Local>
  CAIRN_KERNEL ThreadLocals<Local> locals() const {
    return {};
  }

  CAIRN_KERNEL void add(unsigned long long& counter, unsigned long long amount) const {
    atomicAdd(&counter, amount);
  }

  CAIRN_KERNEL std::uint32_t next(std::uint32_t& counter) const { return atomicAdd(&counter, 1U); }
};

/// The host finds it by the symbol that entry.hpp spells.
template <class Kernel, class Call, int kCallBytes>
__global__ void __launch_bounds__(Call::kMaxThreads) run_blocks(const Call call, int first_x, int first_y) {
  extern __shared__ Vector shared[];
  Kernel::run(call, CudaBlock{first_x + static_cast<int>(blockIdx.x), first_y + static_cast<int>(blockIdx.y),
                              static_cast<int>(blockDim.x), shared});
}

struct NameKernel {
  template <class Kernel, class Call>
  void operator()(Kernel /*kernel*/, const Call& call) const {
    run_blocks<Kernel, Call, sizeof(Call)><<<1, 1>>>(call, 0, 0);
  }
};

}  // namespace cairn::gpu
