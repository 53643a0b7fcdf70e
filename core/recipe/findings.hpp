#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/ops/lattice.hpp"
#include "core/ops/stack_settings.hpp"
#include "core/ops/transform.hpp"
#include "core/platform/paths.hpp"
#include "core/recipe/file_stamp.hpp"

namespace cairn {

struct FrameKey {
  /// As the recipe's input spells it.
  std::filesystem::path path;
  std::int64_t page = 0;

  bool operator==(const FrameKey&) const = default;
  bool operator<(const FrameKey& other) const {
    return page != other.page ? page < other.page : platform::spelling(path) < platform::spelling(other.path);
  }
};

/// How a frame's light compares with the reference's.
struct LightMatch {
  /// For each channel: sample × gain + offset lies on the reference's scale.
  std::vector<double> gains = {};
  std::vector<double> offsets = {};
  /// The level from which the frame's own samples are saturated, and whether any reach it.
  double ceiling = 0;
  bool burnt = false;
  /// The frame shows next to none of the reference's light.
  bool empty = false;
  /// For Normalize::local: what is left to add, as the nodes of a BackgroundField for each channel in turn.
  std::vector<double> field = {};

  bool operator==(const LightMatch&) const = default;
};

struct FrameFindings {
  std::optional<Transform> transform = {};
  /// Why there is no transform, if the search for one failed.
  std::string unaligned = {};
  std::optional<FrameQuality> quality = {};
  /// The prepared frame's robust level and noise in each channel, from which gains and weights follow.
  std::vector<double> levels = {};
  std::vector<double> noise = {};
  std::optional<LightMatch> light = {};
  /// What the lens, the air or parallax adds to the transform.
  Shared<Mesh> mesh = {};
  /// For Alignment::local, one of these: where it agrees with the reference, or how sharp it is at each
  /// place, with 0 where it cannot be matched.
  Shared<Stencil> agrees = {};
  Shared<Stencil> merits = {};

  bool operator==(const FrameFindings&) const = default;
};

/// A moving object's place among the reference's pixels, at a time in seconds, and how far it goes in each.
struct Track {
  double time = 0;
  double x = 0;
  double y = 0;
  double speed_x = 0;
  double speed_y = 0;

  Point at(double when) const { return {x + speed_x * (when - time), y + speed_y * (when - time)}; }
  bool operator==(const Track&) const = default;
};

/// What findings were made from: the keys of those stages, and the files as they were.
struct Provenance {
  std::uint64_t measure_key = 0;
  std::uint64_t align_key = 0;
  /// Null if they are not known.
  std::shared_ptr<const FileStamps> files = {};
};

/// What a job worked out from the frames. Another job reuses what still holds, and works out the rest.
struct Findings {
  /// The frame that the transforms lead to. It need not be ticked.
  std::optional<FrameKey> reference = {};
  /// What Alignment::automatic came to.
  std::optional<Alignment> alignment = {};
  std::map<FrameKey, FrameFindings> frames = {};
  /// The EXIF orientation that RAW frames were turned by before they were aligned.
  std::optional<int> orientation = {};
  /// It takes no part in comparisons.
  std::optional<Provenance> made_from = {};
  /// The frame that levels lead to, where the reference was unfit to set them.
  std::optional<FrameKey> level_reference = {};
  /// For Alignment::nightscape, with a node for each pixel, before any stroke.
  Shared<Stencil> sky = {};
  /// For Alignment::comet.
  std::optional<Track> comet = {};

  bool operator==(const Findings& other) const {
    return reference == other.reference && alignment == other.alignment && orientation == other.orientation &&
           level_reference == other.level_reference && sky == other.sky && comet == other.comet &&
           frames == other.frames;
  }
};

}  // namespace cairn
