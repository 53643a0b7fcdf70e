#pragma once

#include "core/ops/focus_steps.hpp"

namespace cairn::gpu {

/// A block does an item for each thread, along one row.
template <class Step>
struct FocusStepCall {
  static constexpr int kMaxThreads = 256;
  Step step;
  Rect items;
};

using FocusCall = FocusStepCall<focus::AnyStep>;

}  // namespace cairn::gpu
