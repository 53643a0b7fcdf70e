#pragma once

#include "core/analysis/survey.hpp"

namespace cairn {

/// Gives the plan the mask of its sky: the recipe's, or else one found from the frames, corrected by the
/// recipe's strokes. It keeps the ground out of each frame's samples.
void mask_the_ground(const Survey& survey, const Recipe& recipe, Plan& plan);

}  // namespace cairn
