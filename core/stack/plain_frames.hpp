#pragma once

#include "core/io/develop.hpp"
#include "core/io/stored_frame.hpp"
#include "core/prepare/traits.hpp"

namespace cairn {

/// A frame that can be read in parts where it lies, since it needs neither decoding nor developing.
struct PlainFrame {
  io::StoredFrame stored;
  Traits traits;
};

/// Nothing unless all of the frames are such.
std::optional<std::vector<PlainFrame>> locate_plain_frames(std::span<const Frame> frames, Debayer debayer,
                                                           const Workers& workers);

}  // namespace cairn
