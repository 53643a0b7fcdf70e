#include <cmath>
#include <nlohmann/json.hpp>

#include "core/engine/scene.hpp"
#include "core/io/text.hpp"
#include "core/recipe/json.hpp"
#include "core/recipe/relative_paths.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// JSON holds only Unicode, and a file's name may be any bytes.
Json text(std::string_view bytes) {
  return io::escape(bytes, io::Alphabet::utf8);
}

Json number(double value) {
  return std::isfinite(value) ? Json(value) : Json(std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

template <class Values, class Convert>
Json list(const Values& values, const Convert& convert) {
  Json all = Json::array();
  for (const auto& value : values) all.push_back(convert(value));
  return all;
}

Json edit_json(const Edit& edit) {
  const auto* morph = std::get_if<Morph>(&edit);
  if (morph == nullptr) return {{"operation", "grey"}};
  return {{"operation", word_for(morph->op, kMorphOpNames)},
          {"radius", morph->radius},
          {"shape", word_for(morph->footprint, kFootprintNames)}};
}

Json saving_json(const Output& saving) {
  return {{"depth", saving.depth ? Json(word_for(*saving.depth, kDepthWords)) : Json()},
          {"unit_range", saving.unit_range},
          {"stretch", saving.stretch},
          {"stretch_if_dark", saving.stretch_if_dark},
          {"quality", saving.save.jpeg_quality}};
}

Json quality_json(const FrameQuality& quality) {
  Json json{{"sharpness", number(quality.sharpness)},
            {"noise", number(quality.noise)},
            {"background", number(quality.background)},
            {"stars", quality.stars}};
  if (quality.star_width) json["star_width"] = number(*quality.star_width);
  if (quality.roundness) json["roundness"] = number(*quality.roundness);
  return json;
}

class RecipeWriter {
 public:
  explicit RecipeWriter(const fs::path& file) : paths_(file) {}

  Json write(const StoredRecipe& stored) {
    const Recipe& recipe = stored.recipe;
    Json json{{"format", kRecipeFormat},
              {"version", kRecipeVersion},
              {"job", word_for(stored.each, kJobWords)},
              {"settings", settings(recipe)},
              {"saving", saving_json(stored.saving)}};
    if (recipe.scene) json["scene"] = word_for(*recipe.scene, kSceneNames);
    if (!recipe.set_by_user.empty())
      json["set_by_user"] =
          list(recipe.set_by_user, [](Setting one) { return word_for(one, kSettingNames); });
    json["inputs"] = list(recipe.inputs, [&](const Input& one) { return input(one); });
    if (!recipe.calibration.empty()) json["calibration"] = calibration(recipe.calibration);
    for (const auto& [name, fingerprint] : stored.other_fingerprints)
      json["fingerprints"].push_back({{"path", path(name)}, {"fingerprint", text(fingerprint)}});
    if (recipe.findings != Findings()) json["findings"] = findings(recipe.findings);
    return json;
  }

 private:
  Json path(const fs::path& name) { return text(paths_.relative(name).native()); }

  Json key(const FrameKey& frame) {
    Json json{{"path", path(frame.path)}};
    if (frame.page != 0) json["page"] = frame.page;
    return json;
  }

  Json settings(const Recipe& recipe) {
    return {{"method", word_for(recipe.method, kStackMethodNames)},
            {"sigma_low", recipe.rejection.low},
            {"sigma_high", recipe.rejection.high},
            {"grow", recipe.rejection.grow},
            {"normalize", word_for(recipe.normalize, kNormalizeNames)},
            {"weight", word_for(recipe.weight, kWeightingNames)},
            {"align", word_for(recipe.align, kAlignmentNames)},
            {"reference", recipe.reference ? key(*recipe.reference) : Json()},
            {"crop", word_for(recipe.crop, kCropNames)},
            {"keep_best", recipe.keep_best},
            {"measure_quality", recipe.measure_quality},
            {"along", word_for(recipe.along, kAlongWords)},
            {"debayer", word_for(recipe.debayer, kDebayerWords)},
            {"skip_bad", recipe.skip_bad},
            {"then", list(recipe.edits, edit_json)}};
  }

  Json input(const Input& one) {
    Json json{{"path", path(one.path)}};
    if (!one.fingerprint.empty()) json["fingerprint"] = text(one.fingerprint);
    if (!one.ticked) json["ticked"] = false;
    if (!one.left_out.empty()) json["left_out"] = one.left_out;
    for (const auto& [page, reason] : one.set_aside)
      json["set_aside"].push_back({{"page", page}, {"reason", text(reason)}});
    return json;
  }

  Json calibration(const Calibration& groups) {
    const auto name = [&](const fs::path& file) { return path(file); };
    return {{"darks", list(groups.darks, name)},
            {"flats", list(groups.flats, name)},
            {"biases", list(groups.biases, name)},
            {"flat_darks", list(groups.flat_darks, name)}};
  }

  Json findings(const Findings& found) {
    Json json = Json::object();
    if (found.reference) json["reference"] = key(*found.reference);
    if (found.alignment) json["alignment"] = word_for(*found.alignment, kAlignmentNames);
    if (found.orientation) json["orientation"] = *found.orientation;
    // In the order of the stored paths, so that the text does not depend on how the inputs were spelt.
    std::map<FrameKey, const decltype(found.frames)::value_type*> frames;
    for (const auto& frame : found.frames)
      frames[{paths_.relative(frame.first.path), frame.first.page}] = &frame;
    json["frames"] =
        list(frames, [&](const auto& one) { return frame(one.second->first, one.second->second); });
    return json;
  }

  Json frame(const FrameKey& which, const FrameFindings& found) {
    Json json = key(which);
    if (found.transform) json["transform"] = list(found.transform->matrix, number);
    if (!found.unaligned.empty()) json["unaligned"] = text(found.unaligned);
    if (found.quality) json["quality"] = quality_json(*found.quality);
    if (!found.levels.empty()) json["levels"] = list(found.levels, number);
    if (!found.noise.empty()) json["noise"] = list(found.noise, number);
    return json;
  }

  RecipePaths paths_;
};

}  // namespace

std::string recipe_to_text(const StoredRecipe& stored, const fs::path& file) {
  return RecipeWriter(file).write(stored).dump(2) + "\n";
}

std::string recipe_to_line(const StoredRecipe& stored, const fs::path& file) {
  return RecipeWriter(file).write(stored).dump();
}

}  // namespace cairn
