#pragma once

#include <variant>

#include "core/ops/steps.hpp"
#include "core/ops/window_plan.hpp"
#include "gpu/kernels/combine_calls.hpp"
#include "gpu/kernels/focus_call.hpp"
#include "gpu/kernels/prepare_calls.hpp"

// Each kernel's arguments. What a block covers is decided in kernel_plan.cpp and arrives here.

namespace cairn::gpu {

inline constexpr int kWarp = 32;
/// A thread moves this many bytes at a time.
inline constexpr int kVectorBytes = 16;

CAIRN_SHARED constexpr int vector_samples(SampleType type) {
  return kVectorBytes / sample_bytes(type);
}

/// The start of the vector that holds column x.
CAIRN_SHARED constexpr int vector_start(int x, SampleType type) {
  return x & -vector_samples(type);
}

/// A block does `outputs` vectors of one row.
struct RowCall {
  static constexpr int kMaxThreads = 256;
  RowStep step;
  WindowPlan window;
  int outputs = 0;
  /// The vectors in each of the block's two buffers.
  int vectors = 0;
};

/// A block is `groups` groups of threads, one above another, each doing `rows` rows.
struct ColumnCall {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMaxRows = 8;
  ColumnStep step;
  int groups = 0;
  int rows = 0;
};

/// A warp does kRows rows of 31 vectors; its last thread only feeds the one before it.
struct GatherCall {
  static constexpr int kMaxThreads = 512;
  static constexpr int kRows = 3;
  static constexpr int kOutputLanes = kWarp - 1;
  /// Kernel arguments are limited to 4 KB.
  static constexpr int kMaxTaps = 448;

  /// A tap moved left to a vector's start; how far is its "phase".
  struct AlignedTap {
    /// In vectors.
    std::int32_t offset = 0;
    Tap tap;
  };

  Plane sources[2];
  Plane target;
  /// From here, every tap reads whole vectors within its source.
  Rect interior;
  Extreme extreme = Extreme::min;
  /// Join the result with what the target holds.
  bool accumulate = false;
  int top_phase = 0;
  /// Taps run from the top phase down, the first source's before the second's; these are each run's end.
  std::uint16_t ends[kVectorBytes][2] = {};
  AlignedTap taps[kMaxTaps];
};

/// A block does a vector for each thread, along one row.
struct GreyCall {
  static constexpr int kMaxThreads = 256;
  GreyStep step;
};

struct DifferenceCall {
  static constexpr int kMaxThreads = 256;
  DifferenceStep step;
};

/// A block does a screen pixel for each thread, along one row.
struct RenderCall {
  static constexpr int kMaxThreads = 128;
  RenderStep step;
};

/// A thread adds up one vector of every frame, in order. All buffers have room for whole vectors.
struct StackCall {
  static constexpr int kMaxThreads = 256;
  /// More could overflow a thread's 32-bit sums.
  static constexpr int kMaxFrames = 65536;

  const std::byte* frames = nullptr;
  std::int64_t frame_stride_bytes = 0;
  int frame_count = 0;
  SampleType frame_type = SampleType::u8;
  std::int64_t samples = 0;

  double* totals = nullptr;
  std::uint32_t* counts = nullptr;
  /// Start from the totals instead of from zero.
  bool carry = false;

  /// Without a result, the sums go to the totals.
  std::byte* result = nullptr;
  SampleType result_type = SampleType::u8;
  StackFinish finish;
  Tally<unsigned long long>* tally = nullptr;
};

/// A block does a patch of the target, as for a PrepareCall.
struct FormulaCall {
  static constexpr int kMaxThreads = PrepareCall::kMaxThreads;
  FormulaStep step;
};

using KernelCall = std::variant<RowCall, ColumnCall, GatherCall, GreyCall, DifferenceCall, RenderCall,
                                StackCall, PrepareCall, FocusCall, TileCall, FormulaCall>;

}  // namespace cairn::gpu
