#pragma once

#include "core/ops/backend.hpp"

namespace cairn {

// Parts of the self-test. Each says whether the back end gave the known answer for frames of this type.

bool warps_rightly(Backend& backend, SampleType type);
bool merges_focus_rightly(Backend& backend, SampleType type);

}  // namespace cairn
