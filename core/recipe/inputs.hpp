#pragma once

#include "core/recipe/recipe_file.hpp"

// Whether a stored recipe's files are still what and where they were. All of these read files, and throw
// Cancelled.

namespace cairn {

struct InputProblem {
  enum class Kind { missing, changed };

  std::filesystem::path path;
  Kind kind = Kind::missing;

  bool operator==(const InputProblem&) const = default;
};

/// Throws FileError if saving to one of these would replace one of the recipe's inputs, by any name.
void protect_inputs(const Recipe& recipe, std::span<const std::filesystem::path> outputs);

/// Records what each input and calibration file holds now. A file that cannot be read keeps what was known of
/// it; one that has changed since then loses the findings that rest on it.
void take_fingerprints(StoredRecipe& stored, const std::stop_token& stop = {});

/// Names the files that the result needs and that are gone or changed, and takes changed ones as they are
/// now: their fingerprints and the findings go. Use it on a copy to keep those for find_inputs().
std::vector<InputProblem> check_inputs(StoredRecipe& stored, const std::stop_token& stop = {});

/// Looks for the missing and changed files in a folder and its subfolders, by content, so that renamed ones
/// are found too. The recipe follows those that it finds; returns how many.
int find_inputs(StoredRecipe& stored, const std::filesystem::path& folder, const std::stop_token& stop = {});

/// Keeps the settings for other frames, without the old ticks, reference and findings. If they are the
/// recipe's own files in a new place, in their order, it keeps all of that.
void replace_inputs(StoredRecipe& stored, std::span<const std::filesystem::path> files,
                    const std::stop_token& stop = {});

}  // namespace cairn
