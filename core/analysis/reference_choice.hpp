#pragma once

#include "core/align/align.hpp"
#include "core/analysis/survey.hpp"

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
ReferenceChoice choose_reference(const Survey& survey, std::span<const Frame> frames,
                                 const std::optional<Frame>& given);

/// Throws FileError unless a reference from outside the catalog is like its frames.
void check_reference(const Frame& reference, Debayer debayer);

}  // namespace cairn
