#pragma once

#include "core/prepare/loader.hpp"
#include "core/scene/scene.hpp"

namespace cairn::scene {

/// If so, screening counts each frame's stars.
bool shows_a_sky(const Recipe& recipe);

/// See screen_frames(). The catalog skips bad frames.
std::vector<UnfitFrame> screen(const Recipe& recipe, Catalog& catalog, Loader& loader, Runtime& runtime);

}  // namespace cairn::scene
