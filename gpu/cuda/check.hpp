#pragma once

#include <cuda_runtime_api.h>

#include <string>

namespace cairn::gpu {

/// Unless the call succeeded, throws in plain words: OutOfMemory if the card is full or busy, else
/// DeviceError. `action` completes "The GPU could not …".
void check(cudaError_t status, const std::string& action);

/// For destructors. A failure that matters is sticky, so the next checked call reports it.
void check_quietly(cudaError_t status) noexcept;

}  // namespace cairn::gpu
