#include "core/engine/recipe_file.hpp"
#include "tests/released/api/check.hpp"

using namespace cairn;

namespace released {

void check_recipes() {
  CHECK(kRecipeVersion >= 1 && kRecipeExtension == ".cairn");
  CHECK(has_recipe_extension("a.CAIRN") && !has_recipe_extension("a.tif"));

  const Output saving = saving_settings({"a.jpg", SampleType::u8, false, true, {true, 80}});
  CHECK(saving.path.empty() && !saving.save.overwrite);
  CHECK(saving.depth == SampleType::u8 && saving.stretch && saving.save.jpeg_quality == 80);

  Recipe recipe = flat_batch("kept", {10, 20, 90});
  recipe.method = StackMethod::median;
  recipe.edits = {Grey{}, Morph{MorphOp::close, Footprint::diamond, 2}};
  const StoredRecipe fields{recipe, saving, true, {{"dark.tif", "print"}}};
  CHECK(fields.recipe == recipe && fields.saving.stretch && fields.each);
  CHECK(fields.other_fingerprints.at("dark.tif") == "print");

  const std::filesystem::path file = std::filesystem::absolute("kept.cairn");
  const StoredRecipe read = recipe_from_text(recipe_to_text({recipe, saving, true}, file), file);
  CHECK(read.recipe == recipe && read.each && read.saving.save.jpeg_quality == 80);
  CHECK_THROWS(FileError, recipe_from_text(R"({"format": "cairn-recipe", "version": 1000})", file));

  save_recipe(file, {recipe});
  save_recipe(file, {recipe}, std::stop_token());
  const StoredRecipe opened = open_recipe(file);
  CHECK(opened.recipe.edits == recipe.edits && !opened.recipe.inputs.at(2).fingerprint.empty());

  DevicePool devices(nullptr);
  Report report;
  save_stack(opened.recipe, {"kept.png"}, {devices}, report);
  CHECK(loaded("kept.png").at(0, 0) == 20 && open_recipe("kept.png").recipe.method == StackMethod::median);
  CHECK_THROWS(FileError, open_recipe("kept0.tif"));
}

}  // namespace released
