#pragma once

#include "core/stack/levelling.hpp"

namespace cairn {

/// Makes the plan's frames readable in parts: uncompressed ones where they lie, others decoded once into the
/// store. False, with none read, if they do not last and the method can take them as they are decoded. Throws
/// NoScratchSpace.
bool hold(const Integration& work, HeldFrames& held);

// Both give the same bits.
Integrated integrate(const Integration& work, HeldFrames& held, Levelled frames);
Integrated integrate_while_decoding(const Integration& work);

}  // namespace cairn
