#include "core/recipe/recipe_file.hpp"

#include "core/io/inputs.hpp"
#include "core/io/source_file.hpp"
#include "core/io/text.hpp"
#include "core/platform/paths.hpp"
#include "core/recipe/inputs.hpp"
#include "core/recipe/json.hpp"
#include "core/recipe/json_limits.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// Several times that of the most frames that Cairn takes, with all of their findings.
constexpr std::int64_t kLargestRecipe = 512 << 20;

/// Refuses a file that is too much for a recipe without holding it all in memory.
void check_recipe_limits(const io::SourceFile& source) {
  constexpr std::int64_t kPiece = 1 << 20;
  if (source.size() > kLargestRecipe) throw FileError(source.path(), "it is too large to be a recipe");
  RecipeLimits limits;
  for (std::int64_t at = 0; at < source.size(); at += kPiece) {
    const std::string piece = source.read_some(at, kPiece);
    try {
      limits.take(piece);
    } catch (const Error& error) {
      refuse_broken(source.path(), error.what());
    }
  }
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
  Output saving;
  Recipe unused;
  const std::vector<Option> given = options_of(unused, output);
  auto from = given.begin();
  for (const Option& option : options_of(unused, saving)) {
    const Value::Texts texts = from++->value.get();
    if (option.stage == PipelineStage::save && !option.key.empty() && !texts.empty())
      option.value.set(texts[0]);
  }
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
  // The start is enough to say what is wrong with any other file.
  if (const std::string start = source.read_some(0, 4096); !starts_as_recipe(start))
    return recipe_from_text(is_image() ? embedded_text(file) : start, file);
  check_recipe_limits(source);
  const std::string text = source.read_some(0, source.size());
  source.require_unchanged();
  return recipe_from_text(text, file);
}

bool has_recipe_extension(const fs::path& path) {
  return io::lower_case(platform::spelling(path.extension())) == kRecipeExtension;
}

}  // namespace cairn
