#include "core/cpu/focus_hwy.hpp"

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
#pragma clang loop vectorize(assume_safety)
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

constexpr int kItemsInTask = 1 << 16;

void run_edge(const focus::AnyStep& any, int left, int right, int y) {
  std::visit(
      [&](const auto& step) {
        for (int x = left; x < right; ++x) step.template at<true>(x, y);
      },
      any);
}

class CpuRunner : public focus::StepRunner {
 public:
  explicit CpuRunner(int threads) : workers_(threads) {}

  bool works_in_host_memory() const override { return true; }

  void run(const focus::AnyStep& step, const Rect& items, const std::stop_token& stop) override {
    const int rows = divide_up(kItemsInTask, items.width);
    workers_.run(divide_up(items.height, rows), stop, [&](std::int64_t task) {
      const Rect band =
          Rect{items.x, items.y + static_cast<int>(task) * rows, items.width, rows}.clipped(items);
      for (int y = band.y; y < band.bottom(); ++y) {
        if (y == items.y || y == items.bottom() - 1 || items.width < 3) {
          run_edge(step, items.x, items.right(), y);
          continue;
        }
        run_edge(step, items.x, items.x + 1, y);
        HWY_DYNAMIC_DISPATCH(run_inner_row)(step, items.x + 1, items.right() - 1, y);
        run_edge(step, items.right() - 1, items.right(), y);
      }
    });
  }

 private:
  Workers workers_;
};

}  // namespace

std::unique_ptr<FocusMerger> make_focus_merger(const Shape& shape, int threads) {
  return focus::make_merger(std::make_unique<CpuRunner>(threads), shape);
}

}  // namespace cairn::cpu
#endif
