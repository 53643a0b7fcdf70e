#include "core/engine/device_pool.hpp"
#include "tests/released/api/check.hpp"

using namespace cairn;

namespace released {
namespace {

/// Has one card, which cannot be opened.
class BrokenDriver : public GpuDriver {
 public:
  GpuSurvey survey() override {
    const GpuLimits limits{1, {2, 2, 2}, {3, 3, 3}, 4, 5, 6, 7, true, "driver"};
    return {{DeviceInfo{"cuda:0", "card", 8, 0, 9, "simd", limits, 10}}, "", ""};
  }
  std::unique_ptr<Backend> open(const std::string& /*id*/, std::int64_t /*memory_budget*/) override {
    throw DeviceError("It is broken");
  }
};

void check_without_a_gpu() {
  DevicePool devices(nullptr, Resources{1 << 28, 1 << 20, 1});
  const Resources& resources = devices.resources();
  CHECK(resources.memory == 1 << 28 && resources.gpu_memory == 1 << 20 && resources.threads == 1);
  const DeviceInfo cpu = devices.cpu().info();
  CHECK(cpu.id == "cpu" && !cpu.gpu && !describe_limits(cpu).at(0).label.empty());
  CHECK(LimitLine{"label", "value"}.value == "value");
  CHECK(describe_bytes(48 << 10) == "48 KB" && with_commas(1024) == "1,024");
  const GpuSurvey survey = devices.gpus();
  CHECK(survey.devices.empty() && !survey.reason.empty() && GpuSurvey{{}, "", "remedy"}.remedy == "remedy");
  CHECK(DeviceChoice() == DeviceChoice{"auto", false} && &devices.select({}, {}) == &devices.cpu());
  CHECK_THROWS(DeviceError, devices.select({"cuda"}, {}));
}

void check_with_a_broken_gpu() {
  DevicePool devices(std::make_unique<BrokenDriver>());
  const DeviceInfo card = devices.gpus().devices.at(0);
  CHECK(card.id == "cuda:0" && card.name == "card" && card.total_memory == 8 && card.free_memory == 0);
  CHECK(card.threads == 9 && card.simd == "simd" && card.memory_refusals == 10);
  const GpuLimits& limits = card.gpu.value();
  CHECK(limits.threads_per_block == 1 && limits.block_size[2] == 2 && limits.grid_size[2] == 3);
  CHECK(limits.shared_memory_per_block == 4 && limits.multiprocessors == 5 && limits.compute_major == 6);
  CHECK(limits.compute_minor == 7 && limits.watchdog && limits.driver == "driver");

  const DeviceChoice choice{"cuda:0", true};
  CHECK(choice.id == "cuda:0" && choice.fall_back);
  std::string failure;
  std::string used;
  const DeviceFailed failed = [&](const Error& error) { failure = error.what(); };
  CHECK(devices.run(choice, failed, [&](Backend& backend) { used = backend.info().id; }) == "cpu");
  CHECK(used == "cpu" && failure.find("It is broken") != std::string::npos);
}

}  // namespace

void check_devices() {
  check_without_a_gpu();
  check_with_a_broken_gpu();
}

}  // namespace released
