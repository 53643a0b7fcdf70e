#include "gpu/cuda/cuda_device.hpp"

#include <array>
#include <bit>
#include <map>
#include <mutex>

#include "gpu/cuda/check.hpp"
#include "gpu/cuda/launch.hpp"

namespace cairn::gpu {
namespace {

/// A card's context takes long to make, so it stays until the process ends.
CUcontext context_of(int index) {
  static std::mutex mutex;
  static std::map<int, CUcontext> contexts;
  const std::scoped_lock lock(mutex);
  CUcontext& context = contexts[index];
  if (context == nullptr) {
    CUdevice card = 0;
    check(driver_api().cuDeviceGet(&card, index), "start");
    check(driver_api().cuDevicePrimaryCtxRetain(&context, card), "start");
  }
  return context;
}

/// CUDA keeps a current context for each thread, and any thread may call, so every call goes through this.
const DriverApi& within(CUcontext context) {
  check(driver_api().cuCtxSetCurrent(context), "start");
  return driver_api();
}

CUdeviceptr on_card(const std::byte* address) {
  return std::bit_cast<CUdeviceptr>(address);
}

struct DestroyHandle {
  void operator()(CUstream stream) const { driver_api().cuStreamDestroy(stream); }
  void operator()(CUevent event) const { driver_api().cuEventDestroy(event); }
};

class CudaStream : public Stream {
 public:
  explicit CudaStream(CUcontext context) : context_(context) {
    CUstream stream = nullptr;
    check(api().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "open a work queue");
    stream_.reset(stream);
    for (auto& mark : marks_) {
      CUevent event = nullptr;
      check(api().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "open a work queue");
      mark.reset(event);
    }
  }

  void copy_to_device(const RowCopy& copy) override {
    CUDA_MEMCPY2D rows = rows_between(copy, CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE);
    rows.srcPitch = copy.row_bytes;
    rows.dstPitch = copy.device_pitch;
    check(copy.rows == 1 ? api().cuMemcpyHtoDAsync(rows.dstDevice, copy.pinned, copy.row_bytes, stream_.get())
                         : api().cuMemcpy2DAsync(&rows, stream_.get()),
          "receive an image");
  }

  void copy_to_host(const RowCopy& copy) override {
    CUDA_MEMCPY2D rows = rows_between(copy, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST);
    rows.srcPitch = copy.device_pitch;
    rows.dstPitch = copy.row_bytes;
    check(copy.rows == 1 ? api().cuMemcpyDtoHAsync(copy.pinned, rows.srcDevice, copy.row_bytes, stream_.get())
                         : api().cuMemcpy2DAsync(&rows, stream_.get()),
          "return a result");
  }

  void fill(std::byte* device, std::uint8_t value, std::int64_t bytes) override {
    check(api().cuMemsetD8Async(on_card(device), value, bytes, stream_.get()), "prepare its memory");
  }

  void launch(const Launch& launch, const KernelCall& call) override {
    within(context_);
    const CUresult status = start_kernel(launch, call, stream_.get());
    if (status != CUDA_SUCCESS) check(status, "launch blocks of " + with_commas(launch.threads) + " threads");
  }

  void mark(int index) override {
    check(api().cuEventRecord(marks_.at(index).get(), stream_.get()), "queue its work");
  }

  void wait_for(int index) override {
    check(api().cuEventSynchronize(marks_.at(index).get()), "finish its work");
  }

 private:
  /// Each end has both addresses, and its type says which counts.
  static CUDA_MEMCPY2D rows_between(const RowCopy& copy, CUmemorytype from, CUmemorytype to) {
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): both types are set next.
    CUDA_MEMCPY2D rows{};
    rows.srcMemoryType = from;
    rows.dstMemoryType = to;
    rows.srcHost = rows.dstHost = copy.pinned;
    rows.srcDevice = rows.dstDevice = on_card(copy.device);
    rows.WidthInBytes = copy.row_bytes;
    rows.Height = copy.rows;
    return rows;
  }

  const DriverApi& api() const { return within(context_); }

  CUcontext context_;
  std::unique_ptr<CUstream_st, DestroyHandle> stream_;
  std::array<std::unique_ptr<CUevent_st, DestroyHandle>, kMarks> marks_;
};

class CudaDevice : public Device {
 public:
  explicit CudaDevice(DeviceInfo info)
      : info_(std::move(info)), context_(context_of(std::stoi(info_.id.substr(info_.id.find(':') + 1)))) {
    within(context_);
  }

  DeviceInfo info() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    driver_api().cuCtxSetCurrent(context_);
    driver_api().cuMemGetInfo(&free, &total);
    DeviceInfo now = info_;
    now.free_memory = static_cast<std::int64_t>(free);
    return now;
  }

  Buffer allocate(std::int64_t bytes) override {
    CUdeviceptr memory = 0;
    if (bytes > 0) check(within(context_).cuMemAlloc(&memory, bytes), "hold " + describe_bytes(bytes));
    return {std::bit_cast<std::byte*>(memory),
            releasing_with([](std::byte* block) { driver_api().cuMemFree(on_card(block)); })};
  }

  Buffer allocate_pinned(std::int64_t bytes) override {
    void* memory = nullptr;
    const CUresult status = within(context_).cuMemAllocHost(&memory, bytes);
    if (status == CUDA_ERROR_OUT_OF_MEMORY) {
      throw OutOfMemory(
          "The computer could not set aside " + describe_bytes(bytes) + " for the GPU's transfers",
          "Close other programs.");
    }
    check(status, "set up its transfers");
    return {static_cast<std::byte*>(memory),
            releasing_with([](std::byte* block) { driver_api().cuMemFreeHost(block); })};
  }

  std::unique_ptr<Stream> open_stream() override { return std::make_unique<CudaStream>(context_); }

 private:
  Buffer::deleter_type releasing_with(void (*release)(std::byte*)) const {
    return [release, context = context_](std::byte* memory) {
      driver_api().cuCtxSetCurrent(context);
      driver_api().cuCtxSynchronize();
      release(memory);
    };
  }

  DeviceInfo info_;
  CUcontext context_;
};

}  // namespace

std::unique_ptr<Device> open_cuda_device(const DeviceInfo& info) {
  return std::make_unique<CudaDevice>(info);
}

}  // namespace cairn::gpu
