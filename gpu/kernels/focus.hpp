#pragma once

#include "gpu/kernels/vector.hpp"

namespace cairn::gpu {

template <class Step>
struct FocusKernel {
  using Call = FocusStepCall<Step>;

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    block.each([&](int thread) {
      const int x = call.items.x + block.x * block.threads + thread;
      if (x < call.items.right()) call.step.template at<true>(x, call.items.y + block.y);
    });
  }
};

template <class Start>
void start_focus_step(const FocusCall& call, const Start& start) {
  std::visit(
      [&](const auto& step) {
        using Step = std::decay_t<decltype(step)>;
        start(FocusKernel<Step>(), FocusStepCall<Step>{step, call.items});
      },
      call.step);
}

}  // namespace cairn::gpu
