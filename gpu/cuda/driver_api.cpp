#include "gpu/cuda/driver_api.hpp"

#include <stdexcept>

namespace cairn::gpu {

int driver_cuda_version() {
  try {
    const auto library = platform::SharedLibrary::cuda_driver();
    int version = 0;
    library.find<decltype(cuDriverGetVersion)>("cuDriverGetVersion")(&version);
    return version;
  } catch (const std::runtime_error&) {
    return 0;
  }
}

const DriverApi& driver_api() {
  static const DriverApi api;
  return api;
}

}  // namespace cairn::gpu
