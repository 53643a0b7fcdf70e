#include "gpu/cuda/check.hpp"

#include "core/ops/backend.hpp"

namespace cairn::gpu {
namespace {

/// After these the process's GPU state is damaged for good.
bool is_sticky(CUresult status) {
  switch (status) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
#if CUDA_VERSION >= 12090
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
#endif
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_UNKNOWN: return true;
    default: return false;
  }
}

const char* remedy(CUresult status) {
  switch (status) {
    case CUDA_ERROR_LAUNCH_TIMEOUT:
      return "The system stopped it to keep the display running. Restart Cairn to use the GPU again.";
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
      return "Update the NVIDIA driver, or use a Cairn built for this card.";
    default:
      return is_sticky(status) ? "Restart Cairn to use the GPU again." : "Use the CPU if this happens again.";
  }
}

}  // namespace

void check(CUresult status, const std::string& action) {
  if (status != CUDA_SUCCESS) throw_failure(status, action, describe_status(status));
}

void throw_failure(CUresult status, const std::string& action, const std::string& words) {
  if (status == CUDA_ERROR_OUT_OF_MEMORY)
    throw OutOfMemory("The GPU had too little memory to " + action, "Close other programs that use it.");
  // Like a full card, and unlike a faulty one, a busy card is worth trying again for the next job.
  if (status == CUDA_ERROR_DEVICE_UNAVAILABLE)
    throw OutOfMemory("The GPU was too busy to " + action, "Close the program that holds it.");
  throw DeviceError("The GPU could not " + action + ": " + words, remedy(status), is_sticky(status));
}

std::string describe_status(CUresult status) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (driver_api().cuGetErrorName(status, &name) != CUDA_SUCCESS ||
      driver_api().cuGetErrorString(status, &meaning) != CUDA_SUCCESS)
    return "error " + std::to_string(status);
  return std::string(meaning) + " (" + name + ")";
}

}  // namespace cairn::gpu
