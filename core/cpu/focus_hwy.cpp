#include "core/cpu/focus_hwy.hpp"

#include <algorithm>

#include "core/cpu/workers.hpp"
#include "core/ops/focus_pyramid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/focus_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops over the shared maths, which the compiler vectorises once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace cairn::cpu::HWY_NAMESPACE {

template <class Step>
HWY_NOINLINE HWY_FLATTEN void run_inner(const Step step, int left, int right, int y) {
  // Items are independent, even where a step works in place.
#if HWY_COMPILER_CLANG
#ifndef CAIRN_SANITIZED
#pragma clang loop vectorize(assume_safety)
#endif
#else
#pragma GCC ivdep
#endif
  for (int x = left; x < right; ++x) step.template at<false>(x, y);
}

void run_inner_row(const focus::AnyStep& any, int left, int right, int y) {
  std::visit([&](const auto& step) { run_inner(step, left, right, y); }, any);
}

}  // namespace cairn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::cpu {

HWY_EXPORT(run_inner_row);

namespace {

constexpr int kItemsInTask = 1 << 17;

void run_edge(const focus::AnyStep& any, int left, int right, int y) {
  std::visit(
      [&](const auto& step) {
        for (int x = left; x < right; ++x) step.template at<true>(x, y);
      },
      any);
}

void run_row(const focus::PlacedStep& placed, int y) {
  const auto& [step, items] = placed;
  if (y == items.y || y == items.bottom() - 1 || items.width < 3)
    return run_edge(step, items.x, items.right(), y);
  run_edge(step, items.x, items.x + 1, y);
  HWY_DYNAMIC_DISPATCH(run_inner_row)(step, items.x + 1, items.right() - 1, y);
  run_edge(step, items.right() - 1, items.right(), y);
}

class CpuRunner : public focus::StepRunner {
 public:
  explicit CpuRunner(int threads) : workers_(threads) {}

  bool works_in_host_memory() const override { return true; }

  void run(std::span<const focus::PlacedStep> steps, const std::stop_token& stop) override {
    if (steps.empty()) return;
    const auto height = [](const focus::PlacedStep& placed) { return placed.items.height; };
    const Rect coarse = std::ranges::min_element(steps, {}, height)->items;
    const int rows = divide_up(kItemsInTask, coarse.width * static_cast<int>(steps.size()));
    workers_.run(divide_up(coarse.height, rows), stop, [&](std::int64_t task) {
      const int first = static_cast<int>(task) * rows;
      for (int row = first; row < std::min(first + rows, coarse.height); ++row) {
        for (const focus::PlacedStep& placed : steps) {
          const int scale = height(placed) > coarse.height ? 2 : 1;
          for (int y = scale * row; y < std::min(scale * (row + 1), height(placed)); ++y) run_row(placed, y);
        }
      }
    });
  }

 private:
  Workers workers_;
};

}  // namespace

std::unique_ptr<FocusMerger> make_focus_merger(const FocusShape& shape, int threads) {
  return focus::make_merger(std::make_unique<CpuRunner>(threads), shape);
}

}  // namespace cairn::cpu
#endif
