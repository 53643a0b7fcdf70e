#pragma once

#include "core/analysis/planner.hpp"

namespace cairn {

struct FocusResult {
  /// Float, uncropped, in the frames' units and without metadata. Empty if no frame was admitted.
  Image merged;
  /// If asked for: one float channel, or one for each separate channel, that says which of the admitted
  /// frames, counted from 0, was sharp at each pixel.
  Image depth_map;
  std::int64_t frames = 0;
};

/// Merges the plan's frames, evening out their flicker, within the job's memory budget. `admit` sees each
/// frame once, in order, and says whether it takes part. If memory is short the frames are read again for
/// each tile.
FocusResult focus_stack(JobLog& log, Planner& preparer, const Plan& plan, Backend& backend,
                        const std::function<bool(const Frame&, const Image&)>& admit, bool with_depth_map);

/// A depth map, cropped or not, as it is saved under this name. TIFF and FITS get the frames' numbers;
/// formats for viewing get a ramp from black for the first frame to white for the last.
Image depth_map_to_save(const Image& depth_map, std::int64_t frames, const std::filesystem::path& path);

}  // namespace cairn
