#pragma once

#include <array>
#include <functional>

#include "core/recipe/recipe.hpp"

// The one rule of staleness: what a stage made holds while its key, and the files, stay the same.

namespace cairn {

/// In the order in which they run. Those before `select` work frame by frame, so ticks do not outdate them.
enum class PipelineStage { catalog, calibrate, measure, align, select, level, integrate, steps, save };

/// Each stage's key is made from its options and the key before it.
class StageKeys {
 public:
  using Spell = std::function<std::string(const std::filesystem::path&)>;

  /// Equal to no recipe's.
  StageKeys() = default;
  /// Paths count as they are, or as `spell` gives them.
  explicit StageKeys(const Recipe& recipe, const Spell& spell = {});

  std::uint64_t operator[](PipelineStage stage) const { return keys_.at(static_cast<std::size_t>(stage)); }

 private:
  std::array<std::uint64_t, static_cast<std::size_t>(PipelineStage::save) + 1> keys_{};
};

/// The inputs, ticked or not, the reference and the calibration's files.
std::vector<std::filesystem::path> files_named_by(const Recipe& recipe);
FileStamps stamps_of(const Recipe& recipe);

struct FileChanges {
  /// Of the files that a result may rest on: with other content, or back again; and no longer there.
  std::vector<std::filesystem::path> changed;
  std::vector<std::filesystem::path> gone;
  /// Changed or gone, but neither ticked nor the reference.
  std::set<std::filesystem::path> unused;
};

/// What has become of the recipe's files since the findings were made.
FileChanges changes_since(const Findings& findings, const Recipe& recipe, const FileStamps& now);

/// Drops what this stage and the later ones found.
void forget_from(PipelineStage stage, Findings& findings);

/// Drops what was found under other settings, and records the recipe's `keys` for the rest.
void drop_stale(Findings& findings, const Recipe& recipe, const StageKeys& keys);

/// The same, and what rests on a file that has changed. A file that has only gone may come back, so its
/// findings stay.
FileChanges refresh(Findings& findings, const Recipe& recipe, const StageKeys& keys, FileStamps now);
/// For a recipe's own findings. It asks the disk.
void refresh_findings(Recipe& recipe);

}  // namespace cairn
