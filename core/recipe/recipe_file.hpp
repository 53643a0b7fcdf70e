#pragma once

#include <stop_token>

#include "core/recipe/recipe.hpp"

namespace cairn {

/// The layout that this Cairn writes. It reads every earlier one too.
inline constexpr int kRecipeVersion = 2;
inline constexpr std::string_view kRecipeExtension = ".cairn";

/// What a .cairn file or a saved image holds: all that decides a result's bits, and nothing of where it goes.
struct StoredRecipe {
  Recipe recipe;
  /// Only what saving_settings() keeps is stored.
  Output saving = {};
  /// Each input is edited and saved by itself, as by save_each().
  bool each = false;
  /// As Input::fingerprint, for the calibration's files and a reference that is no input.
  std::map<std::filesystem::path, std::string> other_fingerprints = {};
};

/// The depth, range, stretch and JPEG quality, without any path or leave to overwrite.
Output saving_settings(const Output& output);

/// JSON, with paths relative to `file`, which is where the text will be kept. It opens no input.
std::string recipe_to_text(const StoredRecipe& stored, const std::filesystem::path& file);
/// The reverse; paths become absolute. Throws FileError, naming `file`, for a recipe that is broken, out of
/// range or from a newer Cairn.
StoredRecipe recipe_from_text(std::string_view text, const std::filesystem::path& file);

/// Fingerprints the inputs, which reads them, and writes a .cairn file, replacing any file of that name that
/// is not an input. Give it the findings of the last report. Throws FileError and Cancelled.
void save_recipe(const std::filesystem::path& file, StoredRecipe stored, const std::stop_token& stop = {});

/// From a .cairn file or an image that Cairn saved, told apart by content. Call check_inputs() before using
/// it. Throws FileError, also for an image without a recipe.
StoredRecipe open_recipe(const std::filesystem::path& file);

/// Whether the name ends in .cairn, in any letter case.
bool has_recipe_extension(const std::filesystem::path& path);

}  // namespace cairn
