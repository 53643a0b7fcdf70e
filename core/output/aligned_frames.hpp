#pragma once

#include "core/analysis/planner.hpp"

namespace cairn {

/// Saves each frame that goes into the batch's stacks, as it is combined, into Output::aligned_folder; with
/// no folder it does nothing. FITS stays FITS, and all else becomes TIFF. No file is written unless all can
/// be, and no input is ever replaced.
void save_aligned_frames(JobLog& log, const Catalog& batch, Planner& preparer, const Output& output);

}  // namespace cairn
