#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "core/io/develop.hpp"
#include "core/io/writer.hpp"
#include "core/ops/stroke.hpp"
#include "core/recipe/findings.hpp"
#include "core/recipe/scenes.hpp"
#include "core/steps/edit.hpp"

namespace cairn {

/// A file, whose pages are frames.
struct Input {
  std::filesystem::path path;
  /// Pages, counted from 0, that take no part.
  std::set<std::int64_t> left_out = {};
  /// An unticked file takes no part, and is not opened.
  bool ticked = true;
  /// Why Cairn itself left out some of those pages (page 0 for an unticked file). The report lists them.
  std::map<std::int64_t, std::string> set_aside = {};
  /// Tells whether the file is still the one that a stored recipe was made from; empty if unknown.
  std::string fingerprint = {};

  bool operator==(const Input&) const = default;
};

/// The axis of a multi-page file to stack along; the other one survives. Automatic is z, else t. With
/// none, the frames are aligned but kept apart.
enum class Along { automatic, z, t, none };

constexpr Choice about(Along along) {
  switch (along) {
    case Along::automatic: return {"auto"};
    case Along::z: return {"z"};
    case Along::t: return {"t"};
    case Along::none: return {"none"};
  }
  return {};
}

constexpr Choice about(Debayer debayer) {
  switch (debayer) {
    case Debayer::automatic: return {"auto", "As the file says"};
    case Debayer::none: return {"none", "Keep the mosaic"};
    case Debayer::rggb: return {"RGGB", "RGGB"};
    case Debayer::bggr: return {"BGGR", "BGGR"};
    case Debayer::grbg: return {"GRBG", "GRBG"};
    case Debayer::gbrg: return {"GBRG", "GBRG"};
  }
  return {};
}

constexpr Choice about(SampleType depth) {
  switch (depth) {
    case SampleType::u8: return {"8"};
    case SampleType::u16: return {"16"};
    case SampleType::f32: return {"32f", "", "", "32 float"};
  }
  return {};
}

/// Each is one master, or the frames to make one from.
struct Calibration {
  std::vector<std::filesystem::path> darks = {};
  std::vector<std::filesystem::path> flats = {};
  std::vector<std::filesystem::path> biases = {};
  std::vector<std::filesystem::path> flat_darks = {};

  static constexpr std::array kLists{&Calibration::darks, &Calibration::flats, &Calibration::biases,
                                     &Calibration::flat_darks};

  bool empty() const { return darks.empty() && flats.empty() && biases.empty() && flat_darks.empty(); }
  bool operator==(const Calibration&) const = default;
};

/// The settings that Cairn may choose for a scene.
enum class Setting { method, threshold, grow, normalize, weight, align, crop, keep_best };

constexpr Choice about(Setting setting) {
  switch (setting) {
    case Setting::method: return {"method"};
    case Setting::threshold: return {"threshold"};
    case Setting::grow: return {"grow"};
    case Setting::normalize: return {"normalize"};
    case Setting::weight: return {"weight"};
    case Setting::align: return {"align"};
    case Setting::crop: return {"crop"};
    case Setting::keep_best: return {"keep_best"};
  }
  return {};
}

inline constexpr auto kSceneNames = words_of<Scene>();
inline constexpr auto kSettingNames = words_of<Setting>();

/// Counted from 1, with both ends.
struct FrameRange {
  int first = 1;
  int last = 1;

  bool operator==(const FrameRange&) const = default;
};

/// What to make. The window and the command line both build one and hand it to the same functions.
struct Recipe {
  std::vector<Input> inputs;
  /// Unused when each frame is saved by itself.
  StackMethod method = StackMethod::mean;
  std::vector<Edit> edits;
  Along along = Along::automatic;
  Debayer debayer = Debayer::automatic;
  /// Leave out a bad frame with a warning, instead of stopping.
  bool skip_bad = false;
  Rejection rejection = {};
  Normalize normalize = Normalize::none;
  Weighting weight = Weighting::none;
  Alignment align = Alignment::none;
  /// By default a good, central frame.
  std::optional<FrameKey> reference = {};
  Crop crop = Crop::none;
  Calibration calibration = {};
  /// The percentage of frames to keep, the best first.
  double keep_best = 100;
  /// Report each frame's quality even if no setting needs it.
  bool measure_quality = false;

  /// Set if settings were chosen for a scene. Jobs only record these two.
  std::optional<Scene> scene = {};
  std::set<Setting> set_by_user = {};
  Findings findings = {};
  /// Each light gets only the calibration files that suit it, in place of one master of each kind for all.
  bool match_calibration = false;
  /// Black borders that an earlier alignment left count as missing.
  bool ignore_borders = false;
  /// Only these steps along each file's stacked axis take part; of single frames, these among the inputs.
  std::optional<FrameRange> frames = {};
  /// Which image or stack of each input's data set, counted from 1; 0 is the file's own.
  int series = 0;
  /// For Alignment::nightscape: a picture whose white is sky, in place of Cairn's own, and what corrects
  /// either.
  std::filesystem::path mask = {};
  std::vector<Stroke> mask_strokes = {};
  /// For Alignment::comet: its x and y in the first frame, and in the last. Without them Cairn looks for it.
  std::optional<std::array<double, 4>> comet = {};
  /// How many times as fine the result's grid is; 0 for no drizzle. The drops' side is a share of a pixel.
  double drizzle = 0;
  double drop = 0.8;
  /// They paint the result from single frames.
  std::vector<Stroke> retouches = {};

  bool operator==(const Recipe&) const = default;
};

/// Where and how to save it.
struct Output {
  std::filesystem::path path;
  /// By default, what the job gained, as far as the format allows.
  std::optional<SampleType> depth = {};
  /// Float results are divided by their full scale.
  bool unit_range = false;
  /// Saves the automatic stretch that the preview can show.
  bool stretch = false;
  SaveOptions save = {};
  /// Further results; empty for none.
  std::filesystem::path rejection_map = {};
  std::filesystem::path depth_map = {};
  std::filesystem::path aligned_folder = {};
  /// The image carries its recipe, which names the input files.
  bool embed_recipe = true;
  /// As `stretch`, but only for an 8-bit result that would be nearly black.
  bool stretch_if_dark = false;
  /// Of a result with several pages, the only one to save, counted from 1; or 0.
  int page = 0;
  /// A further result: the nightscape's mask.
  std::filesystem::path mask = {};
  /// Of groups that are saved into a folder; by default FITS if their frames are, else TIFF.
  std::optional<FileFormat> folder_format = {};
};

}  // namespace cairn
