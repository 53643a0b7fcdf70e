#pragma once

#include "core/stack/store.hpp"

namespace cairn {

/// A good frame's noise over the result's, which is found from the stacks of the odd and the even frames. It
/// is at most the root of their number. Nothing for a method that does not reduce noise, for frames that have
/// none, and for a result that has lost the frames' detail or is noisier than one of them.
std::optional<double> measure_noise_gain(const Store& store, const Combination& combination,
                                         Combiner& combiner, const std::stop_token& stop);

}  // namespace cairn
