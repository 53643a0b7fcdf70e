#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/io/text.hpp"
#include "core/platform/paths.hpp"
#include "core/recipe/json.hpp"
#include "core/recipe/json_field.hpp"
#include "core/recipe/json_limits.hpp"
#include "core/recipe/packed_nodes.hpp"
#include "core/recipe/relative_paths.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr int kLargestCount = 2'000'000'000;

Edit read_edit(const JsonField& field) {
  Edit edit;
  field.member("operation").give_to(kind_of(edit));
  // Version 1 let every step have these.
  std::string keys = "operation radius shape";
  for (const auto& [key, value] : parameters_of(edit)) keys += " " + key;
  field.allow_only(keys);
  for (const auto& [key, value] : parameters_of(edit)) {
    if (!is_optional(value) || field.find(key)) field.member(key).give_to(value);
  }
  return edit;
}

std::vector<double> read_numbers(const std::vector<JsonField>& fields) {
  std::vector<double> numbers(fields.size());
  std::ranges::transform(fields, numbers.begin(), &JsonField::number);
  return numbers;
}

Transform read_transform(const JsonField& field) {
  const std::vector<double> numbers = read_numbers(field.items());
  Transform transform;
  if (numbers.size() != transform.matrix.size()) field.refuse("nine numbers");
  if (!std::ranges::all_of(numbers, [](double number) { return std::abs(number) <= 10.0 * kMaxSide; }))
    field.refuse("numbers no larger than 10,000,000");
  std::ranges::copy(numbers, transform.matrix.begin());
  const auto& [a, b, c, d, e, f, g, h, i] = transform.matrix;
  if (!std::isnormal(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)))
    field.refuse("a transform that can be undone");
  return transform;
}

FrameQuality read_quality(const JsonField& field) {
  field.allow_only("sharpness noise background stars star_width roundness");
  FrameQuality quality{field.member("sharpness").number(), field.member("noise").number(),
                       field.member("background").number(),
                       static_cast<int>(field.member("stars").integer(0, kLargestCount))};
  if (const auto value = field.find("star_width")) quality.star_width = value->number();
  if (const auto value = field.find("roundness")) quality.roundness = value->number();
  return quality;
}

LightMatch read_light(const JsonField& field) {
  field.allow_only("gains offsets ceiling burnt empty field");
  const auto fits_a_float = [](double number) { return std::isfinite(static_cast<float>(number)); };
  LightMatch light{read_numbers(field.member("gains").items()), read_numbers(field.member("offsets").items()),
                   field.member("ceiling").number()};
  if (!std::ranges::all_of(light.gains, [&](double gain) { return gain > 1e-30 && fits_a_float(gain); }))
    field.member("gains").refuse("finite numbers above 0");
  if (light.offsets.size() != light.gains.size() || !std::ranges::all_of(light.offsets, fits_a_float))
    field.member("offsets").refuse("a finite number for each gain");
  if (!(light.ceiling > 0)) field.member("ceiling").refuse("a number above 0");
  if (const auto value = field.find("burnt")) light.burnt = value->flag();
  if (const auto value = field.find("empty")) light.empty = value->flag();
  if (const auto value = field.find("field")) {
    const std::string text = value->text();
    for (const std::string_view word : io::split(text, ' ')) {
      const std::optional<double> node = io::parse_number(word);
      if (!node || !fits_a_float(*node)) value->refuse("finite numbers with spaces between them");
      light.field.push_back(*node);
    }
  }
  return light;
}

template <class Nodes>
Shared<Nodes> read_nodes(const std::optional<JsonField>& field,
                         std::optional<Nodes> (*unpack)(std::string_view)) {
  if (!field) return {};
  std::string text;
  for (const JsonField& piece : field->items()) text += piece.text();
  std::optional<Nodes> nodes = unpack(text);
  if (!nodes) field->refuse("packed nodes as Cairn writes them");
  return Shared(std::move(*nodes));
}

Track read_track(const JsonField& field) {
  const std::vector<double> numbers = read_numbers(field.items());
  if (numbers.size() != 5 ||
      !std::ranges::all_of(numbers, [](double number) { return std::abs(number) < 1e12; }))
    field.refuse("five finite numbers");
  return {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
}

FrameFindings read_frame_findings(const JsonField& field) {
  field.allow_only("path page transform unaligned quality levels noise light mesh agrees merits");
  FrameFindings found;
  if (const auto value = field.find("transform")) found.transform = read_transform(*value);
  if (const auto value = field.find("unaligned")) found.unaligned = value->text();
  if (const auto value = field.find("quality")) found.quality = read_quality(*value);
  found.levels = read_numbers(field.items_of("levels"));
  found.noise = read_numbers(field.items_of("noise"));
  if (const auto value = field.find("light")) found.light = read_light(*value);
  found.mesh = read_nodes(field.find("mesh"), unpack_mesh);
  found.agrees = read_nodes(field.find("agrees"), unpack_stencil);
  found.merits = read_nodes(field.find("merits"), unpack_stencil);
  return found;
}

std::int64_t read_page(const JsonField& field) {
  return field.integer(0, kMaxFrames - 1);
}

class RecipeReader {
 public:
  explicit RecipeReader(const fs::path& file) : paths_(file) {}

  StoredRecipe read(const JsonField& root) {
    StoredRecipe stored;
    Recipe& recipe = stored.recipe;
    root.member("settings");
    read_options(root, stored);
    if (const auto value = root.find("job")) {
      value->give_to(
          one_among({{"stack"}, {"each"}}, {}, [&](std::size_t place) { stored.each = place == 1; }));
    }
    if (const auto value = root.find("scene")) recipe.scene = value->choice<Scene>();
    for (const JsonField& one : root.items_of("set_by_user"))
      recipe.set_by_user.insert(one.choice<Setting>());
    const std::vector<JsonField> inputs = root.member("inputs").items();
    if (std::ssize(inputs) > kMaxFrames) root.member("inputs").refuse("at most 100,000 files");
    root.allow_only(
        "format version job settings saving scene set_by_user inputs calibration fingerprints findings");
    for (const JsonField& one : inputs) recipe.inputs.push_back(input(one));
    for (const JsonField& one : root.items_of("fingerprints"))
      stored.other_fingerprints[path(one.member("path"))] = one.member("fingerprint").text();
    if (const auto value = root.find("findings")) recipe.findings = findings(*value, recipe);
    // Version 1 has no keys, but keeps the fingerprint of a calibration file that was taken out by hand.
    for (const auto& [file, fingerprint] : stored.other_fingerprints) {
      const std::optional<FrameKey>& reference = recipe.findings.reference;
      if (!spellings_.contains(file) && !(reference && reference->path == file) &&
          root.member("version").number() == 1)
        recipe.findings = {};
    }
    return stored;
  }

 private:
  fs::path path(const JsonField& field) const {
    const std::string name = field.text();
    if (name.empty() || name.find('\0') != std::string::npos) field.refuse("a file's name");
    return paths_.absolute(platform::path_spelt(name));
  }

  FrameKey key(const JsonField& field) const {
    const auto page = field.find("page");
    return {path(field.member("path")), page ? read_page(*page) : 0};
  }

  FrameKey reference(const JsonField& field) const {
    field.allow_only("path page");
    return key(field);
  }

  void read_options(const JsonField& root, StoredRecipe& stored) {
    std::map<std::string, std::string> known;
    for (const Option& option : options_of(stored.recipe, stored.saving)) {
      const auto section = root.find(section_of(option));
      if (!section || option.key.empty()) continue;
      known[section_of(option)].append(option.key).append(" ");
      const auto field = section->find(std::string(option.key));
      if (!field) continue;
      if (option.value.form == Value::Form::frame) {
        stored.recipe.reference = reference(*field);
        spellings_[stored.recipe.reference->path] = field->member("path").text();
      } else if (option.value.form == Value::Form::steps) {
        std::ranges::transform(field->items(), std::back_inserter(stored.recipe.edits), read_edit);
      } else if (option.value.form == Value::Form::files) {
        for (const JsonField& one : field->items()) {
          option.value.set(platform::spelling(path(one)));
          spellings_[path(one)] = one.text();
        }
      } else if (option.value.form == Value::Form::file) {
        option.value.set(platform::spelling(path(*field)));
        spellings_[path(*field)] = field->text();
      } else if (option.value.form == Value::Form::words) {
        for (const JsonField& one : field->items()) {
          if (!option.value.set(one.text())) one.refuse(option.value.allowed);
        }
      } else {
        field->give_to(option.value);
      }
    }
    for (const auto& [section, keys] : known) root.member(section).allow_only(io::trimmed(keys));
  }

  Input input(const JsonField& field) const {
    field.allow_only("path fingerprint ticked left_out set_aside");
    Input one{path(field.member("path"))};
    if (const auto value = field.find("fingerprint")) one.fingerprint = value->text();
    if (const auto value = field.find("ticked")) one.ticked = value->flag();
    for (const JsonField& page : field.items_of("left_out")) one.left_out.insert(read_page(page));
    for (const JsonField& frame : field.items_of("set_aside"))
      one.set_aside[read_page(frame.member("page"))] = frame.member("reason").text();
    return one;
  }

  Findings findings(const JsonField& field, const Recipe& recipe) const {
    field.allow_only("keys reference level_reference alignment orientation sky comet frames");
    Findings found;
    found.sky = read_nodes(field.find("sky"), unpack_stencil);
    if (const auto value = field.find("comet")) found.comet = read_track(*value);
    if (const auto value = field.find("reference")) found.reference = reference(*value);
    if (const auto value = field.find("level_reference")) found.level_reference = reference(*value);
    if (const auto value = field.find("alignment")) found.alignment = value->choice<Alignment>();
    if (const auto value = field.find("orientation"))
      found.orientation = static_cast<int>(value->integer(1, 8));
    for (const JsonField& one : field.items_of("frames")) found.frames[key(one)] = read_frame_findings(one);
    // Stored keys differ if the settings were edited since. Their paths are as the file spells them.
    const StageKeys keys(recipe);
    if (const auto stored = field.find("keys")) {
      const StageKeys as_spelt(recipe, [&](const fs::path& file) { return spellings_.at(file); });
      for (const auto& [name, stage] : kStoredKeys) {
        if (stored->member(name).text() != fmt::format("{:016x}", as_spelt[stage])) forget_from(stage, found);
      }
      found.made_from = {keys[PipelineStage::measure], keys[PipelineStage::align]};
    }
    drop_stale(found, recipe, keys);
    return found;
  }

  RecipePaths paths_;
  std::map<fs::path, std::string> spellings_;
};

nlohmann::json parse(std::string_view text, const fs::path& file) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw FileError(file, "the recipe is UTF-16 text", "Save it as UTF-8.");
  if (io::trimmed(text).empty()) refuse_broken(file, "it is empty");
  if (!starts_as_recipe(text)) return {};
  try {
    RecipeLimits().take(text);
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > text.size()) refuse_broken(file, "it ends early");
    const auto line = 1 + std::ranges::count(text.substr(0, error.byte - 1), '\n');
    refuse_broken(file, "line " + std::to_string(line) + " is not valid JSON in UTF-8");
  } catch (const nlohmann::json::out_of_range&) {
    refuse_broken(file, "a number is too large");
  } catch (const Error& error) {
    refuse_broken(file, error.what());
  }
}

}  // namespace

bool starts_as_recipe(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return io::trimmed(text).starts_with('{');
}

void refuse_broken(const fs::path& file, const std::string& fault) {
  throw FileError(file, "the recipe is broken: " + fault,
                  "Mend it, or open an image that was saved with it.");
}

StoredRecipe recipe_from_text(std::string_view text, const fs::path& file) {
  const nlohmann::json json = parse(text, file);
  const auto format = json.find("format");
  if (format == json.end() || !format->is_string() || format->get_ref<const std::string&>() != kRecipeFormat)
    throw FileError(file, "it is not a Cairn recipe", "Choose a .cairn file, or an image that Cairn saved.");
  try {
    const JsonField root(json, "");
    const std::int64_t version = root.member("version").integer(1, kLargestCount);
    if (version <= kRecipeVersion) return RecipeReader(file).read(root);
    throw FileError(file,
                    "the recipe is from a newer Cairn (it has version " + std::to_string(version) +
                        ", and this Cairn reads up to " + std::to_string(kRecipeVersion) + ")",
                    "Update Cairn to open it.");
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    refuse_broken(file, error.what());
  }
}

}  // namespace cairn
