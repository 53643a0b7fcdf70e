#pragma once

#include "gpu/kernels/bits.hpp"
#include "gpu/kernels/fold.hpp"
#include "gpu/kernels/merge.hpp"
#include "gpu/kernels/sort.hpp"

namespace cairn::gpu {

/// Each method that sorts has a kernel of its own.
template <class Key, std::size_t kFrom = 0, class Start>
void start_sort(const SortCall& call, const Start& start) {
  if constexpr (kFrom < count_of<StackMethod>()) {
    constexpr auto kMethod = static_cast<StackMethod>(kFrom);
    if constexpr (has(kMethod, kSorts)) {
      if (call.tile.method == kMethod) return start(SortKernel<Key, kMethod>(), call);
    }
    start_sort<Key, kFrom + 1>(call, start);
  }
}

/// Calls start(kernel, call) with the kernel for the stage and its sample type.
template <class Start>
void dispatch_stage(const TileCall& any, const Start& start) {
  if (const auto* sort = std::get_if<SortCall>(&any.stage)) {
    if (sort->tile.type == SampleType::f32) return start_sort<float>(*sort, start);
    start_sort<std::uint16_t>(*sort, start);
  } else if (const auto* merge = std::get_if<MergeCall>(&any.stage)) {
    if (merge->tile.type == SampleType::f32) return start(MergeKernel<float>(), *merge);
    start(MergeKernel<std::uint16_t>(), *merge);
  } else if (const auto* mark = std::get_if<MarkCall>(&any.stage)) {
    with_sample_type(mark->tile.type, [&](auto sample) { start(MarkKernel<decltype(sample)>(), *mark); });
  } else if (const auto* bits = std::get_if<BitsCall>(&any.stage)) {
    start(BitsKernel(), *bits);
  } else if (const auto* count = std::get_if<CountCall>(&any.stage)) {
    start(CountKernel(), *count);
  } else {
    const auto& fold = std::get<FoldCall>(any.stage);
    with_sample_type(fold.tile.type, [&](auto sample) {
      if (folds_plainly(fold.tile)) return start(FoldKernel<decltype(sample), true>(), fold);
      return start(FoldKernel<decltype(sample), false>(), fold);
    });
  }
}

}  // namespace cairn::gpu
