#include "core/output/recipe_embedding.hpp"

#include "core/catalog/catalog.hpp"
#include "core/recipe/inputs.hpp"
#include "core/recipe/json.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// No file has it: an empty one's second checksum is 1.
constexpr const char* kMatchesNoFile = "0:whole:0000000000000000";

using Stamps = std::map<fs::path, FileStamp>;

/// Fingerprints are taken after the frames were read, and must not vouch for what came in between.
void disown_changed_files(StoredRecipe& stored, const Stamps& before, const Warn& warn) {
  const auto check = [&](const fs::path& path, std::string& fingerprint) {
    const auto known = before.find(path);
    if (known == before.end() || known->second == FileStamp::of(path)) return;
    fingerprint = kMatchesNoFile;
    if (warn) warn(path.string() + " changed or went away during the job. The result has it as it was read.");
  };
  for (Input& input : stored.recipe.inputs) {
    if (input.ticked) check(input.path, input.fingerprint);
  }
  for (auto& [path, fingerprint] : stored.other_fingerprints) check(path, fingerprint);
}

SaveOptions carrying(const Recipe& recipe, const Report& report, bool each, const Output& output, Warn warn,
                     const std::stop_token& stop) {
  SaveOptions options = output.save;
  options.recipe = [] { return std::string(); };
  if (!output.embed_recipe || output_format(output.path) == FileFormat::bmp) return options;
  Stamps stamps;
  for (const fs::path& path : files_named_by(recipe)) stamps.emplace(path, FileStamp::of(path));
  options.recipe = [&recipe, &report, each, &output, stamps = std::move(stamps), warn = std::move(warn),
                    stop] {
    StoredRecipe stored = recipe_of_job(recipe, output, report, each);
    take_fingerprints(stored, stop);
    disown_changed_files(stored, stamps, warn);
    return recipe_to_line(stored, output.path);
  };
  return options;
}

}  // namespace

StoredRecipe recipe_of_job(Recipe recipe, const Output& output, const Report& report, bool each) {
  recipe.findings = report.findings;
  return {std::move(recipe), saving_settings(output), each};
}

SaveOptions with_recipe(JobLog& log, const Output& output) {
  return carrying(log.recipe(), log.report(), false, output, log.warner(), log.stop());
}

SaveOptions with_recipe(const Recipe& one_file, const Output& output, const std::stop_token& stop,
                        const Warn& warn) {
  static const Report kNoFindings;
  return carrying(one_file, kNoFindings, true, output, warn, stop);
}

}  // namespace cairn
