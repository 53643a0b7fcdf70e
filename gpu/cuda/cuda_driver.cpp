#include "gpu/cuda/cuda_driver.hpp"

#include <algorithm>
#include <array>

#include "core/platform/processor.hpp"
#include "gpu/cuda/check.hpp"
#include "gpu/cuda/cuda_device.hpp"
#include "gpu/gpu_backend.hpp"
#include "gpu/requirements.hpp"

namespace cairn::gpu {
namespace {

CudaBuild this_build() {
  return {CUDA_VERSION, {CAIRN_CUDA_CAPABILITIES}};
}

DeviceInfo probe(int index, int driver_cuda) {
  const DriverApi& api = driver_api();
  CUdevice card = 0;
  check(api.cuDeviceGet(&card, index), "describe itself");
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(api.cuDeviceGetAttribute(&value, which, card), "describe itself");
    return value;
  };
  std::array<char, 256> name{};
  check(api.cuDeviceGetName(name.data(), name.size(), card), "describe itself");
  std::size_t memory = 0;
  check(api.cuDeviceTotalMem(&memory, card), "describe itself");

  GpuLimits limits;
  limits.threads_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  limits.block_size = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                       attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                       attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)};
  limits.grid_size = {attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                      attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                      attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)};
  limits.shared_memory_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  limits.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  limits.compute_major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  limits.compute_minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  limits.watchdog = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
  const std::string version = platform::nvidia_driver_version();
  const std::string cuda = "CUDA " + describe_cuda_version(driver_cuda);
  limits.driver = version.empty() ? "for " + cuda : version + " (" + cuda + ")";
  // Free memory is known only once the device is started, which a survey should not pay for.
  return {"cuda:" + std::to_string(index), name.data(), static_cast<std::int64_t>(memory), 0, 0, {}, limits};
}

class CudaDriver : public GpuDriver {
 public:
  GpuSurvey survey() override {
    const int driver_cuda = driver_cuda_version();
    if (const auto problem = driver_problem(this_build(), driver_cuda)) {
      GpuSurvey none = refusal(*problem);
      // Without a card, the advice to install its driver would be of no use.
      if (!platform::has_nvidia_card()) none.remedy.clear();
      return none;
    }

    int count = 0;
    CUresult status = driver_api().cuInit(0);
    if (status == CUDA_SUCCESS) status = driver_api().cuDeviceGetCount(&count);
    if (status == CUDA_ERROR_NO_DEVICE || (status == CUDA_SUCCESS && count == 0)) {
      return {{},
              "The NVIDIA driver found no GPU",
              "If there is one, check that CUDA_VISIBLE_DEVICES does not hide it."};
    }
    if (status == CUDA_ERROR_OUT_OF_MEMORY) {
      return {{},
              "The NVIDIA driver had too little memory to start",
              "It reserves many gigabytes of addresses, so lift any limit on those (ulimit -v)."};
    }
    if (status != CUDA_SUCCESS) {
      return {{},
              "The NVIDIA driver did not start: " + describe_status(status),
              platform::nvidia_restart_advice()};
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
