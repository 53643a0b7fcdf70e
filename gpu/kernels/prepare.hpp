#pragma once

#include "gpu/kernels/vector.hpp"

namespace cairn::gpu {

template <class Step>
struct PrepareKernel {
  using Call = PrepareStepCall<Step>;

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    block.each([&](int thread) {
      const int x = call.items.x + block.x * Call::kBlockWidth + thread % Call::kBlockWidth;
      const int y = call.items.y + (block.y * block.threads + thread) / Call::kBlockWidth;
      if (x < call.items.right() && y < call.items.bottom()) call.step.at(x, y);
    });
  }
};

template <class Start>
void start_prepare_step(const PrepareCall& call, const Start& start) {
  std::visit(
      [&](const auto& step) {
        using Step = std::decay_t<decltype(step)>;
        start(PrepareKernel<Step>(), PrepareStepCall<Step>{step, call.items});
      },
      call.step);
}

}  // namespace cairn::gpu
