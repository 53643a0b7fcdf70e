#include "gpu/cuda/cuda_device.hpp"

#include <array>

#include "gpu/cuda/check.hpp"
#include "gpu/cuda/launch.hpp"

namespace cairn::gpu {
namespace {

/// CUDA keeps a current device for each thread, and any thread may call, so every call starts with this.
void select(int index) {
  check(cudaSetDevice(index), "start");
}

struct DestroyHandle {
  void operator()(cudaStream_t stream) const { check_quietly(cudaStreamDestroy(stream)); }
  void operator()(cudaEvent_t event) const { check_quietly(cudaEventDestroy(event)); }
};

class CudaStream : public Stream {
 public:
  explicit CudaStream(int index) : index_(index) {
    select(index_);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "open a work queue");
    stream_.reset(stream);
    for (auto& mark : marks_) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "open a work queue");
      mark.reset(event);
    }
  }

  void copy_to_device(const RowCopy& copy) override {
    check(
        copy_rows(copy.device, copy.device_pitch, copy.pinned, copy.row_bytes, copy, cudaMemcpyHostToDevice),
        "receive an image");
  }

  void copy_to_host(const RowCopy& copy) override {
    check(
        copy_rows(copy.pinned, copy.row_bytes, copy.device, copy.device_pitch, copy, cudaMemcpyDeviceToHost),
        "return a result");
  }

  void fill(std::byte* device, std::uint8_t value, std::int64_t bytes) override {
    check(cudaMemsetAsync(device, value, bytes, selected()), "prepare its memory");
  }

  void launch(const Launch& launch, const KernelCall& call) override {
    const cudaError_t status = start_kernel(launch, call, selected());
    if (status != cudaSuccess) check(status, "launch blocks of " + with_commas(launch.threads) + " threads");
  }

  void mark(int index) override {
    check(cudaEventRecord(marks_.at(index).get(), selected()), "queue its work");
  }

  void wait_for(int index) override {
    select(index_);
    check(cudaEventSynchronize(marks_.at(index).get()), "finish its work");
  }

 private:
  cudaError_t copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                        const RowCopy& size, cudaMemcpyKind kind) const {
    if (size.rows == 1) return cudaMemcpyAsync(to, from, size.row_bytes, kind, selected());
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, size.row_bytes, size.rows, kind, selected());
  }

  cudaStream_t selected() const {
    select(index_);
    return stream_.get();
  }

  int index_;
  std::unique_ptr<CUstream_st, DestroyHandle> stream_;
  std::array<std::unique_ptr<CUevent_st, DestroyHandle>, kMarks> marks_;
};

class CudaDevice : public Device {
 public:
  explicit CudaDevice(DeviceInfo info)
      : info_(std::move(info)), index_(std::stoi(info_.id.substr(info_.id.find(':') + 1))) {
    select(index_);
  }

  DeviceInfo info() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check_quietly(cudaSetDevice(index_));
    check_quietly(cudaMemGetInfo(&free, &total));
    DeviceInfo now = info_;
    now.free_memory = static_cast<std::int64_t>(free);
    return now;
  }

  Buffer allocate(std::int64_t bytes) override {
    select(index_);
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "hold " + describe_bytes(bytes));
    return {static_cast<std::byte*>(memory), releasing_with(cudaFree)};
  }

  Buffer allocate_pinned(std::int64_t bytes) override {
    select(index_);
    void* memory = nullptr;
    const cudaError_t status = cudaMallocHost(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      check_quietly(status);
      throw OutOfMemory(
          "The computer could not set aside " + describe_bytes(bytes) + " for the GPU's transfers",
          "Close other programs.");
    }
    check(status, "set up its transfers");
    return {static_cast<std::byte*>(memory), releasing_with(cudaFreeHost)};
  }

  std::unique_ptr<Stream> open_stream() override { return std::make_unique<CudaStream>(index_); }

 private:
  Buffer::deleter_type releasing_with(cudaError_t (*release)(void*)) const {
    return [release, index = index_](std::byte* memory) {
      check_quietly(cudaSetDevice(index));
      check_quietly(cudaDeviceSynchronize());
      check_quietly(release(memory));
    };
  }

  DeviceInfo info_;
  int index_;
};

}  // namespace

std::unique_ptr<Device> open_cuda_device(const DeviceInfo& info) {
  return std::make_unique<CudaDevice>(info);
}

}  // namespace cairn::gpu
