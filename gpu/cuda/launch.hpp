#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/cuda/driver_api.hpp"
#include "gpu/kernels/calls.hpp"
#include "gpu/launch_plan.hpp"

namespace cairn::gpu {

[[nodiscard]] CUresult start_kernel(const Launch& launch, const KernelCall& call, CUstream stream);

struct WantedKernel {
  /// The fat binary that must hold it.
  std::string_view binary;
  std::string symbol;
};

/// Every kernel that start_kernel() can ask the driver for.
std::vector<WantedKernel> wanted_kernels();

}  // namespace cairn::gpu
