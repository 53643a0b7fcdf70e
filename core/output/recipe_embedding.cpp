#include "core/output/recipe_embedding.hpp"

#include "core/io/written_formats.hpp"
#include "core/platform/paths.hpp"
#include "core/recipe/inputs.hpp"
#include "core/recipe/json.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// No file has it: an empty one's second checksum is 1.
constexpr const char* kMatchesNoFile = "0:whole:0000000000000000";

/// Fingerprints are taken after the frames were read, and must not vouch for what came in between.
void disown_changed_files(StoredRecipe& stored, const FileStamps& before, Diagnostics& diagnostics) {
  const auto check = [&](const fs::path& path, std::string& fingerprint) {
    const auto known = before.find(platform::spelling(path));
    if (known == before.end() || known->second == FileStamp::of(path)) return;
    fingerprint = kMatchesNoFile;
    diagnostics.warn(
        {Concern::result,
         path.string() + " changed or went away during the job. The result has it as it was read.", path});
  };
  for (Input& input : stored.recipe.inputs) {
    if (input.ticked) check(input.path, input.fingerprint);
  }
  for (auto& [path, fingerprint] : stored.other_fingerprints) check(path, fingerprint);
}

}  // namespace

SaveOptions with_recipe(const Recipe& recipe, const Findings& findings, bool each, const Output& output,
                        Runtime& runtime) {
  SaveOptions options = output.save;
  options.recipe = [] { return std::string(); };
  const std::optional<FileFormat> format = output_format(output.path);
  if (!output.embed_recipe || (format && !traits_of(*format).carries_recipe)) return options;
  options.recipe = [&, each, before = stamps_of(recipe)] {
    StoredRecipe stored{recipe, saving_settings(output), each};
    stored.recipe.findings = findings;
    take_fingerprints(stored, runtime.stop());
    disown_changed_files(stored, before, runtime.diagnostics);
    return recipe_to_line(stored, output.path);
  };
  return options;
}

}  // namespace cairn
