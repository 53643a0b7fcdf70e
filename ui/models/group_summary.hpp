#pragma once

#include "core/catalog/matching.hpp"
#include "ui/models/frame_list.hpp"

namespace cairn::ui {

/// What a group's row says.
struct GroupSummary {
  QString name;
  /// "24 frames · 2 h 0 min".
  QString size;
  /// "Darks, bias", and "No flats". Either may be empty.
  QString calibration;
  QString missing;
  /// Each set of lights with its masters.
  QString details;
  FrameKey picture;
};

GroupSummary summarise(const std::string& name, std::span<const Row> rows,
                       std::span<const CalibrationSet> sets);

}  // namespace cairn::ui
