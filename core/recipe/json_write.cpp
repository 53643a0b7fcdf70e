#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/io/text.hpp"
#include "core/platform/paths.hpp"
#include "core/recipe/json.hpp"
#include "core/recipe/packed_nodes.hpp"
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

/// A long video's meshes would come to tens of megabytes. They are found again instead, with the same result.
constexpr std::int64_t kMostStoredNodes = 2'000'000;

/// No value may be longer than a megabyte.
Json in_pieces(std::string_view whole) {
  constexpr std::size_t kPiece = 1 << 19;
  Json pieces = Json::array();
  for (std::size_t at = 0; at < whole.size(); at += kPiece) pieces.push_back(whole.substr(at, kPiece));
  return pieces;
}

/// Of a flag, a number or a word.
Json scalar(const Value& value) {
  const Value::Texts texts = value.get();
  return texts.empty()                     ? Json()
         : value.form == Value::Form::word ? Json(texts[0])
                                           : Json::parse(texts[0], nullptr, false);
}

Json edit_json(Edit edit) {
  Json json{{"operation", name_of(edit).word}};
  for (const auto& [key, value] : parameters_of(edit)) json[key] = scalar(value);
  return json;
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

Json light_json(const LightMatch& light) {
  Json json{{"gains", list(light.gains, number)},
            {"offsets", list(light.offsets, number)},
            {"ceiling", number(light.ceiling)}};
  if (light.burnt) json["burnt"] = true;
  if (light.empty) json["empty"] = true;
  // As one text, since a list would take hundreds of lines for each frame.
  if (!light.field.empty()) json["field"] = fmt::format("{}", fmt::join(light.field, " "));
  return json;
}

class RecipeWriter {
 public:
  explicit RecipeWriter(const fs::path& file) : paths_(file) {}

  Json write(const StoredRecipe& stored) {
    const Recipe& recipe = stored.recipe;
    Findings found = recipe.findings;
    drop_stale(found, recipe, StageKeys(recipe));
    Json json{
        {"format", kRecipeFormat}, {"version", kRecipeVersion}, {"job", stored.each ? "each" : "stack"}};
    for (const Option& option : options_of(recipe, stored.saving)) {
      const Value::Form form = option.value.form;
      const bool idle = (form == Value::Form::files && recipe.calibration.empty()) ||
                        (form == Value::Form::file && recipe.mask.empty());
      if (!option.key.empty() && !idle)
        json[section_of(option)][std::string(option.key)] = value(option.value, recipe);
    }
    if (recipe.scene) json["scene"] = word_for(*recipe.scene);
    if (!recipe.set_by_user.empty()) json["set_by_user"] = list(recipe.set_by_user, word_for<Setting>);
    json["inputs"] = list(recipe.inputs, [&](const Input& one) { return input(one); });
    for (const auto& [name, fingerprint] : stored.other_fingerprints)
      json["fingerprints"].push_back({{"path", path(name)}, {"fingerprint", text(fingerprint)}});
    if (found != Findings()) json["findings"] = findings(found, recipe);
    return json;
  }

 private:
  Json path(const fs::path& name) { return text(platform::spelling(paths_.relative(name))); }

  Json key(const FrameKey& frame) {
    Json json{{"path", path(frame.path)}};
    if (frame.page != 0) json["page"] = frame.page;
    return json;
  }

  Json value(const Value& one, const Recipe& recipe) {
    if (one.form == Value::Form::frame) return recipe.reference ? key(*recipe.reference) : Json();
    if (one.form == Value::Form::steps) return list(recipe.edits, edit_json);
    if (one.form == Value::Form::words) return list(one.get(), text);
    if (one.form == Value::Form::file) return path(one.get().front());
    if (one.form == Value::Form::files)
      return list(one.get(), [&](const fs::path& file) { return path(file); });
    return scalar(one);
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

  Json findings(const Findings& found, const Recipe& recipe) {
    Json json = Json::object();
    const StageKeys keys(recipe,
                         [&](const fs::path& file) { return platform::spelling(paths_.relative(file)); });
    for (const auto& [name, stage] : kStoredKeys) json["keys"][name] = fmt::format("{:016x}", keys[stage]);
    if (found.reference) json["reference"] = key(*found.reference);
    if (found.level_reference) json["level_reference"] = key(*found.level_reference);
    if (found.alignment) json["alignment"] = word_for(*found.alignment);
    if (found.orientation) json["orientation"] = *found.orientation;
    if (found.sky) json["sky"] = in_pieces(pack_nodes(*found.sky));
    if (const auto& track = found.comet)
      json["comet"] =
          list(std::array{track->time, track->x, track->y, track->speed_x, track->speed_y}, number);
    std::int64_t nodes = 0;
    for (const auto& [frame, own] : found.frames) nodes += own.merits ? own.merits->lattice.size() : 0;
    with_places_ = nodes <= kMostStoredNodes;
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
    if (found.light) json["light"] = light_json(*found.light);
    if (found.mesh && with_places_) json["mesh"] = in_pieces(pack_nodes(*found.mesh));
    if (found.agrees) json["agrees"] = in_pieces(pack_nodes(*found.agrees));
    if (found.merits && with_places_) json["merits"] = in_pieces(pack_nodes(*found.merits));
    return json;
  }

  RecipePaths paths_;
  bool with_places_ = true;
};

}  // namespace

std::string recipe_to_text(const StoredRecipe& stored, const fs::path& file) {
  return RecipeWriter(file).write(stored).dump(2) + "\n";
}

std::string recipe_to_line(const StoredRecipe& stored, const fs::path& file) {
  return RecipeWriter(file).write(stored).dump();
}

}  // namespace cairn
