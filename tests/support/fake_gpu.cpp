#include "tests/support/fake_gpu.hpp"

#include <QByteArray>
#include <QtGlobal>

#include "app/gpu_choice.hpp"
#include "gpu/cuda/cuda_device.hpp"
#include "gpu/gpu_backend.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/fake_device.hpp"
#include "tests/support/system.hpp"

namespace cairn::test {
namespace {

using namespace gpu;

void count_call(GpuFaults& faults) {
  const std::int64_t call = ++faults.calls;
  const std::int64_t failing = faults.failing_call;
  if (failing > 0 && faults.sticky && call >= failing) {
    throw DeviceError("The GPU could not finish its work: an illegal memory access",
                      "Restart Cairn to use the GPU again.", true);
  }
  if (call == failing) throw OutOfMemory("The GPU had too little memory");
}

constexpr int kCallKinds = std::variant_size_v<KernelCall> - 4;
constexpr int kStageKinds = std::variant_size_v<decltype(TileCall::stage)>;
constexpr int kFocusKinds = std::variant_size_v<focus::AnyStep>;
constexpr int kPrepareKinds = std::variant_size_v<decltype(PrepareCall::step)>;
static_assert(kCallKinds + kStageKinds + kFocusKinds + kPrepareKinds + std::variant_size_v<formula::Any> <=
              64);
static_assert(std::is_same_v<std::variant_alternative_t<kCallKinds, KernelCall>, PrepareCall>,
              "the four calls that hold kinds of their own come last");

std::size_t kind_of(const KernelCall& call) {
  if (const auto* fill = std::get_if<FormulaCall>(&call))
    return kCallKinds + kStageKinds + kFocusKinds + kPrepareKinds + fill->step.formula.index();
  if (const auto* prepare = std::get_if<PrepareCall>(&call))
    return kCallKinds + kStageKinds + kFocusKinds + prepare->step.index();
  if (const auto* stage = std::get_if<TileCall>(&call)) return kCallKinds + stage->stage.index();
  if (const auto* step = std::get_if<FocusCall>(&call)) return kCallKinds + kStageKinds + step->step.index();
  return call.index();
}

class FaultyStream : public Stream {
 public:
  FaultyStream(std::unique_ptr<Stream> inner, GpuSetup setup)
      : inner_(std::move(inner)), setup_(std::move(setup)) {}

  void copy_to_device(const RowCopy& copy) override { counted().copy_to_device(copy); }
  void copy_to_host(const RowCopy& copy) override { counted().copy_to_host(copy); }
  void fill(std::byte* device, std::uint8_t value, std::int64_t bytes) override {
    static const bool unfilled = qEnvironmentVariableIsSet("CAIRN_TEST_UNFILLED");
    const bool poisons = value != 0;
    if (poisons && unfilled) return;
    counted().fill(device, poisons && setup_.poison != 0 ? setup_.poison : value, bytes);
  }
  void mark(int index) override { counted().mark(index); }
  void wait_for(int index) override { counted().wait_for(index); }

  void launch(const Launch& planned, const KernelCall& call) override {
    GpuFaults& faults = *setup_.faults;
    ++faults.launches;
    faults.kinds_launched |= std::uint64_t{1} << kind_of(call);
    const auto beyond = [](int value, int limit) { return limit > 0 && value > limit; };
    if (beyond(planned.threads, setup_.threads_per_block) ||
        beyond(planned.shared_bytes, setup_.shared_memory) ||
        beyond(std::max(planned.grid_x, planned.grid_y), setup_.grid_size)) {
      throw DeviceError("The GPU was asked for a launch beyond its limits");
    }
    Launch launch = planned;
    if (faults.forced_threads > 0) launch.threads = faults.forced_threads;
    if (!faults.drop_launches) counted().launch(launch, call);
  }

 private:
  Stream& counted() {
    count_call(*setup_.faults);
    return *inner_;
  }

  std::unique_ptr<Stream> inner_;
  GpuSetup setup_;
};

DeviceInfo lowered(DeviceInfo info, const GpuSetup& setup) {
  if (!info.gpu) return info;
  if (setup.threads_per_block > 0) info.gpu->threads_per_block = setup.threads_per_block;
  if (setup.grid_size > 0) info.gpu->grid_size.fill(setup.grid_size);
  if (setup.shared_memory > 0) info.gpu->shared_memory_per_block = setup.shared_memory;
  if (setup.memory > 0) info.total_memory = setup.memory;
  return info;
}

/// Adds `amount` to `total` for as long as the buffer lasts.
Buffer counted_in(std::atomic<std::int64_t>& total, std::int64_t amount, Buffer buffer) {
  total += amount;
  const auto release = [&total, amount, inner = buffer.get_deleter()](std::byte* memory) {
    inner(memory);
    total -= amount;
  };
  return {buffer.release(), release};
}

class FaultyDevice : public Device {
 public:
  FaultyDevice(std::unique_ptr<Device> inner, GpuSetup setup)
      : inner_(std::move(inner)), setup_(std::move(setup)) {}

  DeviceInfo info() const override {
    DeviceInfo now = lowered(inner_->info(), setup_);
    if (setup_.memory > 0) now.free_memory = std::min<std::int64_t>(now.free_memory, setup_.memory - used_);
    return now;
  }

  Buffer allocate(std::int64_t bytes) override {
    Device& device = counted();
    if (setup_.memory > 0 && used_ + bytes > setup_.memory)
      throw OutOfMemory("The GPU had too little memory to hold " + describe_bytes(bytes));
    Buffer buffer = counted_in(setup_.faults->live_allocations, 1, device.allocate(bytes));
    ++setup_.faults->allocations;
    return counted_in(used_, bytes, std::move(buffer));
  }

  Buffer allocate_pinned(std::int64_t bytes) override {
    return counted_in(setup_.faults->live_pinned, 1, counted().allocate_pinned(bytes));
  }

  std::unique_ptr<Stream> open_stream() override {
    return std::make_unique<FaultyStream>(counted().open_stream(), setup_);
  }

 private:
  Device& counted() {
    count_call(*setup_.faults);
    return *inner_;
  }

  std::unique_ptr<Device> inner_;
  GpuSetup setup_;
  std::atomic<std::int64_t> used_ = 0;
};

const GpuSurvey& real_gpus() {
  static const GpuSurvey gpus = [] {
    const auto driver = make_gpu_driver();
    return driver ? driver->survey() : GpuSurvey{{}, "This Cairn was built without CUDA", {}};
  }();
  return gpus;
}

std::unique_ptr<Device> open_device(bool real) {
#ifdef CAIRN_HAS_CUDA
  if (real) return open_cuda_device(real_gpus().devices.at(0));
#endif
  if (real) qFatal("There is no real GPU in a build without CUDA");
  return make_fake_device();
}

void take_real_gpu(bool alone) {
  if (!lock_real_gpu(alone)) qWarning("Other tests may be using the GPU at the same time");
}

class TestDriver : public GpuDriver {
 public:
  explicit TestDriver(GpuSetup setup) : setup_(std::move(setup)) {}

  GpuSurvey survey() override { return {{lowered(open_device(setup_.real)->info(), setup_)}, {}, {}}; }

  std::unique_ptr<Backend> open(const std::string& /*id*/, std::int64_t memory_budget) override {
    count_call(*setup_.faults);
    return make_backend(std::make_unique<FaultyDevice>(open_device(setup_.real), setup_), memory_budget);
  }

 private:
  GpuSetup setup_;
};

}  // namespace

std::unique_ptr<GpuDriver> test_gpu_driver(const GpuSetup& setup) {
  return std::make_unique<TestDriver>(setup);
}

int kernel_kinds() {
  return kCallKinds + kStageKinds + kFocusKinds + kPrepareKinds +
         static_cast<int>(std::variant_size_v<formula::Any>);
}

bool real_gpu_wanted() {
  if (qgetenv("CAIRN_TEST_BACKEND") != "cuda") return false;
  take_real_gpu(false);
  const GpuSurvey& gpus = real_gpus();
  if (!gpus.devices.empty()) return true;
  if (qgetenv("CAIRN_REQUIRE_GPU") == "1") qFatal("CAIRN_REQUIRE_GPU is set. %s", gpus.reason.c_str());
  skip_program(gpus.reason);
}

GpuCrowder::GpuCrowder() : device_(open_device(true)) {
  take_real_gpu(true);
}

GpuCrowder::~GpuCrowder() {
  taken_.clear();
  take_real_gpu(false);
}

std::int64_t GpuCrowder::leave(std::int64_t bytes) {
  // The last few megabytes that a card calls free cannot be had, so room is left by holding some back.
  Buffer spared = bytes > 0 ? device_->allocate(bytes) : nullptr;
  for (std::int64_t size = std::int64_t{1} << 36; size >= 1 << 20;) {
    try {
      taken_.push_back(device_->allocate(size));
    } catch (const OutOfMemory&) {
      size /= 2;
    }
  }
  spared.reset();
  return device_->info().free_memory;
}

}  // namespace cairn::test
