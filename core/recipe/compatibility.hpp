#pragma once

#include "core/recipe/recipe.hpp"

namespace cairn {

/// Throws UsageError, with the reason, if the recipe has settings that cannot go together.
void check_settings(const Recipe& recipe);

/// Whether the recipe's other settings allow it.
bool can_drizzle(const Recipe& recipe);

/// The result's, for frames of this shape.
Shape drizzled_shape(Shape frames, double scale);

}  // namespace cairn
