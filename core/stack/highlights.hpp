#pragma once

#include "core/recipe/findings.hpp"
#include "core/stack/store.hpp"

// Saturated samples give way to those of frames that reach higher.

namespace cairn {

/// Sets the ceilings and witnesses of these slots.
void choose_witnesses(std::span<const int> slots, std::span<const LightMatch* const> matches,
                      std::map<int, Levelling>& levellings);

}  // namespace cairn
