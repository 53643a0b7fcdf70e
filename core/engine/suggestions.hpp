#pragma once

#include "core/compose/composition.hpp"

namespace cairn {

/// Tells of a comet that a stack on the stars smears or erases, and of stars that drizzle would sharpen.
void suggest_for_the_sky(const Composition& frames);

}  // namespace cairn
