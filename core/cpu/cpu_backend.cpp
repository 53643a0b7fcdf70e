#include "core/cpu/cpu_backend.hpp"

#include <hwy/targets.h>
#include <tbb/global_control.h>

#include <algorithm>

#include "core/cpu/cpu_combiner.hpp"
#include "core/cpu/cpu_developer.hpp"
#include "core/cpu/cpu_processor.hpp"
#include "core/cpu/cpu_stacker.hpp"
#include "core/cpu/extremes_hwy.hpp"
#include "core/cpu/focus_hwy.hpp"
#include "core/platform/processor.hpp"

namespace cairn {
namespace {

/// The cores, unless the program has set another limit.
int most_threads() {
  return static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

class CpuBackend : public Backend {
 public:
  CpuBackend(int threads, std::int64_t memory_budget)
      : threads_(threads > 0 ? std::min(threads, most_threads()) : most_threads()),
        memory_budget_(memory_budget) {}

  DeviceInfo info() const override {
    const platform::MemoryStatus memory = platform::memory_status();
    return {"cpu",    platform::processor_name(),    memory.total, memory.available,
            threads_, simd_name(cpu::simd_target()), std::nullopt};
  }

  std::unique_ptr<Stacker> start_stack(const Shape& shape, std::int64_t /*frames*/) override {
    return cpu::make_stacker(shape, threads_);
  }

  std::unique_ptr<Combiner> start_combiner() override { return cpu::make_combiner(threads_, memory_budget_); }

  std::unique_ptr<PlaneProcessor> start_processor() override {
    return cpu::make_processor(threads_, memory_budget_);
  }

  std::unique_ptr<Developer> start_developer() override { return cpu::make_developer(threads_); }

  std::unique_ptr<FocusMerger> start_focus(const FocusShape& shape) override {
    return cpu::make_focus_merger(shape, threads_);
  }

  static std::string simd_name(std::int64_t target) {
    return target == HWY_AVX3 ? "AVX-512" : hwy::TargetName(target);
  }

 private:
  int threads_;
  std::int64_t memory_budget_;
};

const std::vector<std::int64_t>& usable_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(int threads, std::int64_t memory_budget) {
  return std::make_unique<CpuBackend>(threads, memory_budget);
}

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : usable_targets()) names.push_back(CpuBackend::simd_name(target));
  return names;
}

void use_simd_target(const std::string& name) {
  for (const std::int64_t target : usable_targets()) {
    if (CpuBackend::simd_name(target) == name) return hwy::SetSupportedTargetsForTest(target);
  }
  throw Error("This processor cannot run " + name + " code");
}

}  // namespace cairn
