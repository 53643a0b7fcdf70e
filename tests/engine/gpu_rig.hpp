#pragma once

#include "core/cpu/cpu_backend.hpp"
#include "core/engine/job.hpp"
#include "core/ops/combiner.hpp"
#include "core/ops/focus_merger.hpp"
#include "tests/support/fake_gpu.hpp"

namespace cairn::test {

/// Sends work to the CPU until `vouched` is set, and from then on to the GPU. A sweep opens thousands of
/// devices, and would otherwise spend most of its time on their self-tests, which have a sweep of their own.
class VouchedBackend : public Backend {
 public:
  VouchedBackend(std::unique_ptr<Backend> gpu, const bool& vouched)
      : gpu_(std::move(gpu)), vouched_(vouched) {}

  DeviceInfo info() const override { return gpu_->info(); }
  std::unique_ptr<Stacker> start_stack(const Shape& shape, std::int64_t frames) override {
    return active().start_stack(shape, frames);
  }
  std::unique_ptr<PlaneProcessor> start_processor() override { return active().start_processor(); }
  std::unique_ptr<Combiner> start_combiner() override { return active().start_combiner(); }
  std::unique_ptr<Developer> start_developer() override { return active().start_developer(); }
  std::unique_ptr<FocusMerger> start_focus(const FocusShape& shape) override {
    return active().start_focus(shape);
  }

 private:
  Backend& active() { return vouched_ ? *gpu_ : *cpu_; }

  std::unique_ptr<Backend> gpu_;
  std::unique_ptr<Backend> cpu_ = make_cpu_backend(1);
  const bool& vouched_;
};

class VouchingDriver : public GpuDriver {
 public:
  VouchingDriver(const GpuSetup& setup, const bool& vouched)
      : inner_(test_gpu_driver(setup)), vouched_(vouched) {}

  GpuSurvey survey() override { return inner_->survey(); }
  std::unique_ptr<Backend> open(const std::string& id, std::int64_t memory_budget) override {
    return std::make_unique<VouchedBackend>(inner_->open(id, memory_budget), vouched_);
  }

 private:
  std::unique_ptr<GpuDriver> inner_;
  const bool& vouched_;
};

/// A GPU, and a note of what the user is told about it.
struct GpuRig {
  enum class State { closed, open };

  explicit GpuRig(const GpuSetup& card, State state = State::open)
      : setup(with_own_faults(card)),
        vouched(state == State::closed),
        devices(std::make_unique<VouchingDriver>(setup, vouched), {1 << 30, 0, card.real ? 0 : 1}) {
    if (state == State::open) devices.select({"cuda"}, {});
    vouched = true;
    faults().calls = 0;
  }

  static GpuSetup with_own_faults(GpuSetup card) {
    card.faults = std::make_shared<GpuFaults>();
    return card;
  }

  GpuFaults& faults() const { return *setup.faults; }
  DeviceFailed listener() {
    return [this](const Error& error) { told.push_back(error.message()); };
  }
  JobContext context(const DeviceChoice& choice) { return {devices, choice, {}, {}, listener()}; }

  GpuSetup setup;
  bool vouched;
  DevicePool devices;
  std::vector<std::string> told;
};

}  // namespace cairn::test
