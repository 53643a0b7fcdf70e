#pragma once

#include "core/engine/pipeline.hpp"

namespace cairn {

/// Stacks, edits and saves, with the maps and aligned frames that the output asks for.
/// `stacked` sees each page before its edits.
void save_result(Pipeline& pipeline, const Output& output,
                 const std::function<void(const std::shared_ptr<const Image>&)>& stacked = {});

/// Edits and saves a float image that was made from frames of this type, but by no one recipe.
void save_made(Pipeline& pipeline, const Output& output, const std::shared_ptr<const Image>& image,
               SampleType frames);

/// Edits and saves `stacked`, which is the pipeline's one stack at the depth for viewing. False, with nothing
/// saved, if that would not give the bits that the frames do.
bool save_shown(Pipeline& pipeline, const Output& output, const std::shared_ptr<const Image>& stacked);

}  // namespace cairn
