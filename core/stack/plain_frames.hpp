#pragma once

#include "core/catalog/catalog.hpp"
#include "core/io/stored_frame.hpp"
#include "core/ops/tone.hpp"

namespace cairn {

/// A frame that can be read in parts where it lies, since it needs neither decoding nor developing.
struct PlainFrame {
  io::StoredFrame stored;
  /// The pages of a file share it.
  std::shared_ptr<const Metadata> metadata;
  /// Set for floats that record no full scale.
  std::optional<FullScaleGuess> guess = {};
};

/// Nothing unless all of the frames are such.
std::optional<std::vector<PlainFrame>> locate_plain_frames(JobLog& log, std::span<const Frame> frames);

}  // namespace cairn
