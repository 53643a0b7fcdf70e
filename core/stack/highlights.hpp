#pragma once

#include "core/recipe/findings.hpp"
#include "core/stack/store.hpp"

// Saturated samples give way to those of frames that reach higher.

namespace cairn {

/// Sets the ceilings and witnesses of these slots' refinements.
void choose_witnesses(std::span<const int> slots, std::span<const LightMatch* const> matches,
                      std::vector<Refinement>& refinements);

/// Writes a frame's samples over an area as Store::read() does, but with none giving way.
using LevelledReader = std::function<void(int frame, const Rect& area, float* samples)>;

/// The pixels of `area` at which the frame is to be missing: where it is saturated, or next to that, and a
/// witness shows at least about as much light. So no hole opens, and a bird in a witness's white sky does not
/// become the only sample there. Empty if there are none.
std::vector<bool> outshone_pixels(const Store& store, int frame, const Refinement& refinement,
                                  const Rect& area, const LevelledReader& read);

}  // namespace cairn
