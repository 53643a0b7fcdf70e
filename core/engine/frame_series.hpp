#pragma once

#include "core/catalog/catalog.hpp"

namespace cairn {

class Pipeline;

/// Frames that are kept apart, and how each is moved. It needs no pipeline to be read, and any thread may.
struct FrameSeries {
  Axes axes;
  std::vector<Frame> frames;
  /// The part of each moved frame that is kept.
  Rect area;
  Debayer debayer = Debayer::automatic;
  /// If so, all are of one type, even those that lie where they did.
  bool aligned = false;
  /// Moved frames stay in float, in place of their own depth.
  bool in_float = false;

  /// Throws FileError and Cancelled.
  std::shared_ptr<const Image> read(std::int64_t page, Backend& cpu, const Warn& warn,
                                    const std::stop_token& stop) const;
};

/// For Along::none: the recipe's frames in order, aligned along time, or else along the one axis there is.
/// All slices of a time point move alike.
FrameSeries series_of(Pipeline& pipeline);

/// Saves them as one file or, if the output is a folder, as a file for each input.
void save_series(Pipeline& pipeline, const Output& output);

}  // namespace cairn
