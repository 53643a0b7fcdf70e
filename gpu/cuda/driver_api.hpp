#pragma once

#include <cuda.h>

#include "core/platform/shared_library.hpp"

namespace cairn::gpu {

/// The functions of the driver's own library. Nothing of NVIDIA's is linked, so any compiler can build Cairn.
struct DriverApi {
  platform::SharedLibrary library = platform::SharedLibrary::cuda_driver();

  CAIRN_IMPORT(library, cuInit);
  CAIRN_IMPORT(library, cuGetErrorName);
  CAIRN_IMPORT(library, cuGetErrorString);
  CAIRN_IMPORT(library, cuDeviceGetCount);
  CAIRN_IMPORT(library, cuDeviceGet);
  CAIRN_IMPORT(library, cuDeviceGetAttribute);
  CAIRN_IMPORT(library, cuDeviceGetName);
  CAIRN_IMPORT(library, cuDeviceTotalMem);
  CAIRN_IMPORT(library, cuDevicePrimaryCtxRetain);
  CAIRN_IMPORT(library, cuCtxSetCurrent);
  CAIRN_IMPORT(library, cuCtxSynchronize);
  CAIRN_IMPORT(library, cuMemGetInfo);
  CAIRN_IMPORT(library, cuMemAlloc);
  CAIRN_IMPORT(library, cuMemFree);
  CAIRN_IMPORT(library, cuMemAllocHost);
  CAIRN_IMPORT(library, cuMemFreeHost);
  CAIRN_IMPORT(library, cuMemcpyHtoDAsync);
  CAIRN_IMPORT(library, cuMemcpyDtoHAsync);
  CAIRN_IMPORT(library, cuMemcpy2DAsync);
  CAIRN_IMPORT(library, cuMemsetD8Async);
  CAIRN_IMPORT(library, cuStreamCreate);
  CAIRN_IMPORT(library, cuStreamDestroy);
  CAIRN_IMPORT(library, cuEventCreate);
  CAIRN_IMPORT(library, cuEventDestroy);
  CAIRN_IMPORT(library, cuEventRecord);
  CAIRN_IMPORT(library, cuEventSynchronize);
  CAIRN_IMPORT(library, cuLibraryLoadData);
  CAIRN_IMPORT(library, cuLibraryGetKernel);
  CAIRN_IMPORT(library, cuLaunchKernel);
};

/// The newest CUDA that the installed driver supports, such as 12090; 0 without a driver.
int driver_cuda_version();

/// Only for a driver that is new enough. Throws std::runtime_error.
const DriverApi& driver_api();

}  // namespace cairn::gpu
