#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/ops/stack_settings.hpp"
#include "core/ops/transform.hpp"

namespace cairn {

struct FrameKey {
  /// As the recipe's input spells it.
  std::filesystem::path path;
  std::int64_t page = 0;

  bool operator==(const FrameKey&) const = default;
  bool operator<(const FrameKey& other) const {
    return page != other.page ? page < other.page : path.native() < other.path.native();
  }
};

struct FrameFindings {
  std::optional<Transform> transform = {};
  /// Why there is no transform, if the search for one failed.
  std::string unaligned = {};
  std::optional<FrameQuality> quality = {};
  /// The prepared frame's robust level and noise in each channel, from which gains and weights follow.
  std::vector<double> levels = {};
  std::vector<double> noise = {};

  bool operator==(const FrameFindings&) const = default;
};

/// What a job worked out from the frames. Another job reuses what is here and works out the rest. It holds
/// while the files, the calibration, the demosaicing, the alignment and the reference stay the same.
struct Findings {
  /// The frame that the transforms lead to. It need not be ticked.
  std::optional<FrameKey> reference = {};
  /// What Alignment::automatic came to.
  std::optional<Alignment> alignment = {};
  std::map<FrameKey, FrameFindings> frames = {};
  /// The EXIF orientation that RAW frames were turned by before they were aligned.
  std::optional<int> orientation = {};

  bool operator==(const Findings&) const = default;
};

}  // namespace cairn
