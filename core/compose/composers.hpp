#pragma once

#include "core/compose/composition.hpp"

// The results that take more than one pass over the frames, a source file for each.
namespace cairn {

/// Moves red and blue onto green, from where the air's dispersion has left them.
void line_up_colours(const Composition& frames, Image& stack);

/// Puts the ground, as it stands, into a stack of the sky.
void add_the_ground(const Composition& frames, Image& sky);

/// Both the moving object and the stars are sharp in it.
Image stack_comet(const Composition& frames);

/// Fruchter and Hook's, on a finer grid than the plain stack, which tells the outliers.
Image drizzle(const Composition& frames, const Image& plain);

Image draw_trails(const Composition& frames);

/// The methods hdr and fuse, retouched.
Integrated merge_exposures(const Composition& frames);

/// Gives that part of a frame, in the result's units.
using PaintSource = std::function<Image(std::size_t frame, const Rect& part)>;
/// Paints the recipe's strokes.
void retouch(const Composition& frames, const PaintSource& source, Image& result);

}  // namespace cairn
