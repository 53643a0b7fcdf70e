#pragma once

#include "core/engine/pipeline.hpp"

namespace cairn {

/// Stacks, edits and saves, with the maps and aligned frames that the output asks for.
void save_result(Pipeline& pipeline, const Output& output);

/// Edits and saves `stacked`, which is the pipeline's one stack at the depth for viewing. False, with nothing
/// saved, if that would not give the bits that the frames do.
bool save_shown(Pipeline& pipeline, const Output& output, const std::shared_ptr<const Image>& stacked);

}  // namespace cairn
