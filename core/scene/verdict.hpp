#pragma once

#include "core/recipe/recipe.hpp"
#include "core/runtime/diagnostics.hpp"
#include "core/scene/comparison.hpp"

// What is said of a finished stack, whose recipe has a scene.

namespace cairn::scene {

/// What these settings cannot do for this scene, whatever the frames.
std::optional<Diagnostic> shortfall_of(const Recipe& recipe);

/// Whether the result is meant to look like one of its frames, as trails or a projection are not.
bool should_resemble_a_frame(const Recipe& recipe);

/// The worst that the comparison with the best of so many `frames` shows, with its likely remedy.
std::optional<Diagnostic> verdict_on(const Comparison& comparison, const Recipe& recipe, std::size_t frames);

}  // namespace cairn::scene
