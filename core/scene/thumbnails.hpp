#pragma once

#include "core/scene/readings.hpp"

namespace cairn::scene {

/// The sample stacked in both of a reading's ways, with the same tones. Of a photograph they show the part
/// where the two differ most.
std::array<SceneThumbnail, 2> draw_candidates(const Sample& sample, const SceneReading& reading);

}  // namespace cairn::scene
