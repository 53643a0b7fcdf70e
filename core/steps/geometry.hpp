#pragma once

#include "core/steps/sheet.hpp"

namespace cairn {

/// Cuts out, mirrors or turns by right angles: `to_new` takes whole pixels to whole pixels.
void move_exactly(Sheet& sheet, const Transform& to_new, std::int64_t width, std::int64_t height);

/// The same transform between copies that are `scale` times smaller.
Transform at_scale(const Transform& transform, int scale);

/// The pixels that an area's corners land on, and all between them.
Rect landing_area(const Transform& transform, const Rect& area);

/// Replaces every layer, alpha too, by what a formula makes of it.
void remake_layers(const PassWork& work,
                   const std::function<formula::Any(const Plane&, bool alpha)>& formula);

}  // namespace cairn
