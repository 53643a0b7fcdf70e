#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

/// The benchmarks' own copies and their peers go through CUDA's runtime, which shares Cairn's context.
inline void check_runtime(cudaError_t status, const std::string& action) {
  if (status != cudaSuccess)
    throw std::runtime_error("Could not " + action + ": " + cudaGetErrorString(status));
}
