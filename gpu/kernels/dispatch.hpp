#pragma once

#include "gpu/kernels/box.hpp"
#include "gpu/kernels/focus.hpp"
#include "gpu/kernels/formula.hpp"
#include "gpu/kernels/gather.hpp"
#include "gpu/kernels/pointwise.hpp"
#include "gpu/kernels/prepare.hpp"
#include "gpu/kernels/stack.hpp"

namespace cairn::gpu {

template <template <class> class Kernel, class Call, class Start>
void start_typed(const Call& call, SampleType type, const Start& start) {
  with_sample_type(type, [&](auto sample) { start(Kernel<decltype(sample)>(), call); });
}

template <template <class> class Kernel, class Call, class Start>
void start_extreme(const Call& call, SampleType type, Extreme extreme, const Start& start) {
  with_sample_type(type, [&](auto sample) {
    if (extreme == Extreme::min) return start(Kernel<Extremes<decltype(sample), Extreme::min>>(), call);
    return start(Kernel<Extremes<decltype(sample), Extreme::max>>(), call);
  });
}

/// Calls start(kernel, call) with the kernel for the call's sample type. A TileCall goes to
/// dispatch_stage() instead, which is compiled apart.
template <class Start>
void dispatch(const KernelCall& any, const Start& start) {
  if (const auto* row = std::get_if<RowCall>(&any)) {
    start_extreme<RowKernel>(*row, row->step.target.type, row->step.extreme, start);
  } else if (const auto* column = std::get_if<ColumnCall>(&any)) {
    start_extreme<ColumnKernel>(*column, column->step.target.type, column->step.extreme, start);
  } else if (const auto* gather = std::get_if<GatherCall>(&any)) {
    start_extreme<GatherKernel>(*gather, gather->target.type, gather->extreme, start);
  } else if (const auto* grey = std::get_if<GreyCall>(&any)) {
    start_typed<GreyKernel>(*grey, grey->step.target.type, start);
  } else if (const auto* difference = std::get_if<DifferenceCall>(&any)) {
    start_typed<DifferenceKernel>(*difference, difference->step.target.type, start);
  } else if (const auto* render = std::get_if<RenderCall>(&any)) {
    start_typed<RenderKernel>(*render, render->step.red.type, start);
  } else if (const auto* prepare = std::get_if<PrepareCall>(&any)) {
    start_prepare_step(*prepare, start);
  } else if (const auto* focus = std::get_if<FocusCall>(&any)) {
    start_focus_step(*focus, start);
  } else if (const auto* fill = std::get_if<FormulaCall>(&any)) {
    start_formula(fill->step, start);
  } else {
    const auto& stack = std::get<StackCall>(any);
    start_typed<StackKernel>(stack, stack.frame_type, start);
  }
}

}  // namespace cairn::gpu
