#pragma once

#include "gpu/kernels/prepare.hpp"

namespace cairn::gpu {

template <class Formula>
struct Filling {
  Formula formula;
  Plane target;

  CAIRN_SHARED void at(int x, int y) const { *target.at<float>(x, y) = settled(formula(x, y)); }
};

template <class Start>
void start_formula(const FormulaStep& step, const Start& start) {
  std::visit(
      [&](const auto& one) {
        using Step = Filling<std::decay_t<decltype(one)>>;
        start(PrepareKernel<Step>(), PrepareStepCall<Step>{{one, step.target}, step.target.area});
      },
      step.formula);
}

}  // namespace cairn::gpu
