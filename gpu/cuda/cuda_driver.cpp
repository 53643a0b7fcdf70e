#include "gpu/cuda/cuda_driver.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/platform/processor.hpp"
#include "gpu/cuda/check.hpp"
#include "gpu/cuda/cuda_device.hpp"
#include "gpu/gpu_backend.hpp"
#include "gpu/requirements.hpp"

namespace cairn::gpu {
namespace {

CudaBuild this_build() {
  return {CUDART_VERSION, {CAIRN_CUDA_CAPABILITIES}};
}

DeviceInfo probe(int index, int driver_cuda) {
  const auto attribute = [&](cudaDeviceAttr name) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, name, index), "describe itself");
    return value;
  };
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describe itself");

  GpuLimits limits;
  limits.threads_per_block = attribute(cudaDevAttrMaxThreadsPerBlock);
  limits.block_size = {attribute(cudaDevAttrMaxBlockDimX), attribute(cudaDevAttrMaxBlockDimY),
                       attribute(cudaDevAttrMaxBlockDimZ)};
  limits.grid_size = {attribute(cudaDevAttrMaxGridDimX), attribute(cudaDevAttrMaxGridDimY),
                      attribute(cudaDevAttrMaxGridDimZ)};
  limits.shared_memory_per_block = attribute(cudaDevAttrMaxSharedMemoryPerBlock);
  limits.multiprocessors = attribute(cudaDevAttrMultiProcessorCount);
  limits.compute_major = attribute(cudaDevAttrComputeCapabilityMajor);
  limits.compute_minor = attribute(cudaDevAttrComputeCapabilityMinor);
  limits.watchdog = attribute(cudaDevAttrKernelExecTimeout) != 0;
  const std::string version = platform::nvidia_driver_version();
  const std::string cuda = "CUDA " + describe_cuda_version(driver_cuda);
  limits.driver = version.empty() ? "for " + cuda : version + " (" + cuda + ")";
  // Free memory is known only once the device is started, which a survey should not pay for.
  return {"cuda:" + std::to_string(index),
          properties.name,
          static_cast<std::int64_t>(properties.totalGlobalMem),
          0,
          0,
          {},
          limits};
}

/// Without a card, the advice to install its driver would be of no use.
bool has_nvidia_card() {
  std::error_code absent;
  for (const auto& device : std::filesystem::directory_iterator("/sys/bus/pci/devices", absent)) {
    std::string vendor;
    std::ifstream(device.path() / "vendor") >> vendor;
    if (vendor == "0x10de") return true;
  }
  return false;
}

class CudaDriver : public GpuDriver {
 public:
  GpuSurvey survey() override {
    int driver_cuda = 0;
    check_quietly(cudaDriverGetVersion(&driver_cuda));
    if (const auto problem = driver_problem(this_build(), driver_cuda)) {
      GpuSurvey none = refusal(*problem);
      if (!has_nvidia_card()) none.remedy.clear();
      return none;
    }

    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    check_quietly(status);
    if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
      return {{},
              "The NVIDIA driver found no GPU",
              "If there is one, check that CUDA_VISIBLE_DEVICES does not hide it."};
    }
    if (status == cudaErrorMemoryAllocation) {
      return {{},
              "The NVIDIA driver had too little memory to start",
              "It reserves many gigabytes of addresses, so lift any limit on those (ulimit -v)."};
    }
    if (status != cudaSuccess) {
      return {
          {},
          std::string("The NVIDIA driver did not start: ") + cudaGetErrorString(status),
          "After a suspend, run: sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm. After an update of the "
          "driver, restart the computer."};
    }

    GpuSurvey found;
    devices_.clear();
    for (int index = 0; index < count; ++index) {
      try {
        DeviceInfo device = probe(index, driver_cuda);
        if (const auto problem = card_problem(this_build(), device)) throw Error(*problem);
        devices_.push_back(std::move(device));
      } catch (const Error& error) {
        found = refusal(error);
      }
    }
    return devices_.empty() ? found : GpuSurvey{devices_, {}, {}};
  }

  std::unique_ptr<Backend> open(const std::string& id, std::int64_t memory_budget) override {
    const auto device = std::ranges::find(devices_, id, &DeviceInfo::id);
    if (device == devices_.end()) throw DeviceError("There is no GPU called " + id);
    return make_backend(open_cuda_device(*device), memory_budget);
  }

 private:
  static GpuSurvey refusal(const Error& error) { return {{}, error.what(), error.remedy()}; }

  std::vector<DeviceInfo> devices_;
};

}  // namespace

std::unique_ptr<GpuDriver> make_cuda_driver() {
  return std::make_unique<CudaDriver>();
}

std::string describe_cuda_build() {
  return describe(this_build());
}

}  // namespace cairn::gpu
