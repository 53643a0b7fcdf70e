#include "core/engine/recipe_embedding.hpp"

#include "core/engine/recipe_inputs.hpp"
#include "core/engine/recipe_json.hpp"

namespace cairn {
namespace {

SaveOptions carrying(const std::function<StoredRecipe()>& recipe, const Output& output,
                     const std::stop_token& stop) {
  SaveOptions options = output.save;
  options.recipe = [recipe, &output, stop] {
    if (!output.embed_recipe || output_format(output.path) == FileFormat::bmp) return std::string();
    StoredRecipe stored = recipe();
    take_fingerprints(stored, stop);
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
  return carrying([&] { return recipe_of_job(log.recipe(), output, log.report(), false); }, output,
                  log.stop());
}

SaveOptions with_recipe(const Recipe& one_file, const Output& output, const std::stop_token& stop) {
  return carrying([&] { return recipe_of_job(one_file, output, {}, true); }, output, stop);
}

}  // namespace cairn
