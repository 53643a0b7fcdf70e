#pragma once

#include "core/runtime/workers.hpp"
#include "core/stack/store.hpp"

// How much a stack's samples differ from frame to frame, from a scatter of its pixels.

namespace cairn {

struct StackNoise {
  /// One for each channel.
  std::vector<NoiseFloor> floors;
  /// In some channel the noise is smaller than a step of the samples.
  bool under_one_step = false;
};

/// `whole` says that the frames had integer samples before they were prepared or adjusted.
StackNoise measure_stack_noise(const Store& store, const Combination& combination, bool whole,
                               const Workers& workers);

}  // namespace cairn
