#pragma once

#include "core/align/align.hpp"
#include "core/prepare/cache.hpp"

namespace cairn {

/// What frames are aligned to, and how.
struct ReferenceChoice {
  Frame reference;
  /// Never automatic.
  Alignment method = Alignment::none;
  /// Those that were made on the way.
  std::map<FrameKey, align::Match> matches = {};
};

/// Tries a few frames from the middle of the stack, and takes the most central of the good ones that others
/// can be aligned to. With a `given` reference it only settles the method. Frames that cannot be read are set
/// aside.
ReferenceChoice choose_reference(JobLog& log, DecodeCache& supply, std::span<const Frame> frames,
                                 const std::optional<Frame>& given);

/// The frame that `key` names, however its path is spelt. One that is not in the batch is kNotReported, and
/// is not opened.
Frame find_frame(const Catalog& batch, const FrameKey& key);

/// Throws FileError unless a reference from outside the batch is like the batch's frames.
void check_outside_reference(const Frame& reference, Debayer debayer);

}  // namespace cairn
