#include "gpu/cuda/check.hpp"

#include "core/ops/backend.hpp"

namespace cairn::gpu {
namespace {

/// After these the process's GPU state is damaged for good.
bool is_sticky(cudaError_t status) {
  switch (status) {
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorLaunchFailure:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorECCUncorrectable:
    case cudaErrorNvlinkUncorrectable:
    case cudaErrorExternalDevice:
    case cudaErrorMpsClientTerminated:
#if CUDART_VERSION >= 12090
    case cudaErrorContained:
    case cudaErrorTensorMemoryLeak:
#endif
    case cudaErrorContextIsDestroyed:
    case cudaErrorUnknown: return true;
    default: return false;
  }
}

const char* remedy(cudaError_t status) {
  switch (status) {
    case cudaErrorLaunchTimeout:
      return "The system stopped it to keep the display running. Restart Cairn to use the GPU again.";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilerNotFound: return "Update the NVIDIA driver, or use a Cairn built for this card.";
    default:
      return is_sticky(status) ? "Restart Cairn to use the GPU again." : "Use the CPU if this happens again.";
  }
}

}  // namespace

void check(cudaError_t status, const std::string& action) {
  if (status == cudaSuccess) return;
  check_quietly(status);
  if (status == cudaErrorMemoryAllocation) {
    throw OutOfMemory("The GPU had too little memory to " + action, "Close other programs that use it.");
  }
  // Like a full card, and unlike a faulty one, a busy card is worth trying again for the next job.
  if (status == cudaErrorDevicesUnavailable)
    throw OutOfMemory("The GPU was too busy to " + action, "Close the program that holds it.");
  throw DeviceError("The GPU could not " + action + ": " + cudaGetErrorString(status) + " (" +
                        cudaGetErrorName(status) + ")",
                    remedy(status), is_sticky(status));
}

void check_quietly(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();  // Or the runtime would keep it for some later caller.
}

}  // namespace cairn::gpu
