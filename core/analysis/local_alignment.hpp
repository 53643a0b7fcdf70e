#pragma once

#include "core/analysis/survey.hpp"

namespace cairn {

/// Gives the plan's frames, which are aligned as wholes, their meshes and the places where each takes part.
/// The findings gain what they lack. A frame that takes part nowhere leaves the plan.
///
/// A planet, a telescope's video, and any frames of which only the best are kept, are taken to be seen
/// through air. All else is a burst, whose frames count where they agree with the reference.
void align_locally(const Survey& survey, double keep_best, Plan& plan);

}  // namespace cairn
