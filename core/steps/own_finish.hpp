#pragma once

#include "core/steps/edit.hpp"

namespace cairn {

/// What a picture shows, as far as finishing it goes.
enum class Subject { deep_sky, landscape_at_night, planet, specimen, photograph };

/// Cairn's own choice of steps for an image with this shape and header.
std::vector<Edit> own_finish(Subject subject, const Shape& shape, const Metadata& metadata);

/// Whether it crops, turns or scales.
bool moves_pixels(const Edit& edit);

/// Whether it belongs on a specimen's own channels and numbers.
bool goes_before_colours(const Edit& edit);

/// Without the steps that are only there for the look, so that the numbers stay measurements. Those before a
/// threshold have shaped the measurement, and stay. Colours are kept as the channels' settings.
std::vector<Edit> for_measuring(std::span<const Edit> edits);

}  // namespace cairn
