#include "core/engine/recipe_file.hpp"

#include "core/engine/recipe_inputs.hpp"
#include "core/engine/result.hpp"
#include "core/io/inputs.hpp"
#include "core/io/source_file.hpp"
#include "core/io/text.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// Several times that of the most frames that Cairn takes, with all of their findings.
constexpr std::int64_t kLargestRecipe = 512 << 20;

bool starts_as_json(std::string_view start) {
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && start[first] == '{';
}

std::string embedded_text(const fs::path& image) {
  const Metadata metadata = open_image(image)->info().metadata;
  if (!metadata.recipe.empty()) return metadata.recipe;
  if (metadata.history.empty()) {
    throw FileError(
        image, "the image carries no recipe",
        "Only TIFF, FITS, PNG and JPEG files that Cairn saved do, and other programs may remove it.");
  }
  throw FileError(image, "the image carries no recipe",
                  "It was saved without one, or by an earlier Cairn. All that it records is \"" +
                      metadata.history + "\".");
}

}  // namespace

Output saving_settings(const Output& output) {
  Output saving{{}, output.depth, output.unit_range, output.stretch};
  saving.stretch_if_dark = output.stretch_if_dark;
  saving.save.jpeg_quality = output.save.jpeg_quality;
  return saving;
}

void save_recipe(const fs::path& file, StoredRecipe stored, const std::stop_token& stop) {
  protect_inputs(stored.recipe, std::span(&file, 1));
  take_fingerprints(stored, stop);
  save_text(file, recipe_to_text(stored, file));
}

StoredRecipe open_recipe(const fs::path& file) {
  const io::SourceFile source(file);
  const auto is_image = [&] {
    try {
      return open_image(file) != nullptr;
    } catch (const FileError&) {
      return has_image_extension(file);
    }
  };
  if (!starts_as_json(source.read_some(0, 4096)) && is_image())
    return recipe_from_text(embedded_text(file), file);
  if (source.size() > kLargestRecipe) throw FileError(file, "it is too large to be a recipe");
  return recipe_from_text(source.read_some(0, source.size()), file);
}

bool has_recipe_extension(const fs::path& path) {
  return io::lower_case(path.extension().native()) == kRecipeExtension;
}

}  // namespace cairn
