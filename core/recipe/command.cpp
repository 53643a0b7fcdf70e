#include "core/recipe/command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/io/inputs.hpp"
#include "core/io/recognise.hpp"
#include "core/io/text.hpp"
#include "core/recipe/json.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

[[noreturn]] void refuse(const std::string& what) {
  throw Error("A command line cannot say " + what, "Save the recipe as a .cairn file, and use cairn replay.");
}

/// Absolute, so that it works from any folder and never looks like an option.
std::string name(const fs::path& path) {
  fs::path tidy;
  for (const fs::path& part : fs::absolute(path)) {
    if (part != ".") tidy /= part;
  }
  return tidy.string();
}

/// Their folder if it gives exactly these, and will still do so once the result is saved.
Words file_names(const std::vector<fs::path>& files, const Output& output) {
  Words names(files.size());
  std::ranges::transform(files, names.begin(), name);
  if (names.size() < 2) return names;
  const fs::path folder = fs::path(names.front()).parent_path();
  std::error_code absent;
  if (output.path.empty() || !fs::equivalent(folder, fs::absolute(output.path).parent_path(), absent)) {
    try {
      const auto same = [](const fs::path& file, const std::string& text) { return file.native() == text; };
      if (std::ranges::equal(expand_inputs(std::span(&folder, 1)), names, same)) return {folder.string()};
    } catch (const FileError&) {
      return names;
    }
  }
  return names;
}

void add(Words& words, bool wanted, const Words& more) {
  if (wanted) words.insert(words.end(), more.begin(), more.end());
}

Words input_names(const Recipe& recipe, const Output& output) {
  std::vector<fs::path> files;
  for (const Input& input : recipe.inputs) {
    if (!input.ticked) continue;
    if (!input.left_out.empty()) refuse("which pages of " + input.path.filename().string() + " are left out");
    files.push_back(input.path);
  }
  if (files.empty()) throw Error("No frame is ticked");
  return file_names(files, output);
}

void add_reference(Words& words, const Recipe& recipe) {
  // Cairn's own choice may date from other ticks, so it is named too.
  const std::optional<FrameKey>& reference = recipe.reference ? recipe.reference : recipe.findings.reference;
  if (!reference) return;
  // Naming a camera's RAW file would also make it the one whose white balance counts.
  if (!recipe.reference && io::has_raw_extension(reference->path)) return;
  if (reference->page == 0) return add(words, true, {"--reference", name(reference->path)});
  if (recipe.reference) refuse("which page is the reference");
}

void add_stacking(Words& words, const Recipe& recipe, const Output& output) {
  const auto choice = [&](const char* option, auto value, const auto& names) {
    add(words, value != decltype(value){}, {option, word_for(value, names)});
  };
  const auto& [low, high, grow] = recipe.rejection;
  choice("--method", recipe.method, kStackMethodNames);
  add(words, rejects(recipe.method) && (low != Rejection().low || high != Rejection().high),
      {"--sigma", low == high ? fmt::format("{}", low) : fmt::format("{},{}", low, high)});
  add(words, rejects(recipe.method) && grow != 0, {"--grow", std::to_string(grow)});
  choice("--normalize", recipe.normalize, kNormalizeNames);
  choice("--weight", recipe.weight, kWeightingNames);
  choice("--align", recipe.align, kAlignmentNames);
  add_reference(words, recipe);
  choice("--crop", recipe.crop, kCropNames);
  add(words, recipe.measure_quality, {"--measure"});
  add(words, recipe.keep_best != 100, {"--keep-best", fmt::format("{}", recipe.keep_best)});
  choice("--along", recipe.along, kAlongWords);

  const auto calibrate = [&](const char* option, const std::vector<fs::path>& files) {
    for (const std::string& file : file_names(files, output)) add(words, true, {option, file});
  };
  calibrate("--dark", recipe.calibration.darks);
  calibrate("--flat", recipe.calibration.flats);
  calibrate("--bias", recipe.calibration.biases);
  calibrate("--flat-dark", recipe.calibration.flat_darks);
  for (const Edit& edit : recipe.edits) add(words, true, {"--then", to_text(edit)});

  const auto further = [&](const char* option, const fs::path& path) {
    if (!path.empty()) add(words, true, {option, name(path)});
  };
  further("--rejection-map", output.rejection_map);
  further("--depth-map", output.depth_map);
  further("--save-aligned", output.aligned_folder);
}

Words editing_command(const std::vector<Edit>& edits) {
  if (edits.size() > 1) refuse("several steps for each image");
  if (edits == std::vector<Edit>{Grey{}}) return {"grey"};
  // At radius 0, erosion changes nothing.
  const Morph morph =
      edits.empty() ? Morph{MorphOp::erode, Footprint::disc, 0} : std::get<Morph>(edits.front());
  Words words{"morph", word_for(morph.op, kMorphOpNames), "--radius", std::to_string(morph.radius)};
  add(words, morph.footprint != Footprint::disc, {"--shape", word_for(morph.footprint, kFootprintNames)});
  return words;
}

void add_saving(Words& words, const Output& output) {
  if (output.depth) add(words, true, {"--depth", word_for(*output.depth, kDepthWords)});
  add(words, output.unit_range, {"--unit-range"});
  add(words, output.stretch, {"--stretch"});
  add(words, output.stretch_if_dark && !output.stretch, {"--stretch-if-dark"});
  add(words, output.save.jpeg_quality != SaveOptions().jpeg_quality,
      {"--quality", std::to_string(output.save.jpeg_quality)});
  add(words, !output.embed_recipe, {"--no-recipe"});
  add(words, output.save.overwrite, {"--overwrite"});
}

}  // namespace

std::string shell_quoted(std::string_view word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) return std::string(word);
  const std::string escaped = io::escape(word, io::Alphabet::utf8);
  std::string quoted = "'";
  for (std::size_t at = 0; at < escaped.size(); ++at) {
    if (escaped[at] != '\\') {
      quoted += escaped[at] == '\'' ? R"('\'')" : std::string(1, escaped[at]);
      continue;
    }
    const char byte = io::unescape(escaped.substr(at, 4)).front();
    at += 3;
    // The shell would drop a line end that printf gave it.
    quoted += byte == '\\' || byte == '\n'
                  ? std::string(1, byte)
                  : fmt::format(R"sh('"$(printf '\{:03o}')"')sh", static_cast<unsigned char>(byte));
  }
  return quoted + "'";
}

std::string command_line(const Recipe& recipe, const Output& output, bool each) {
  Words words = each ? editing_command(recipe.edits) : Words{"stack"};
  add(words, true, input_names(recipe, output));
  add(words, true, {"-o", output.path.empty() ? "result.tif" : name(output.path)});
  if (!each) add_stacking(words, recipe, output);
  add(words, recipe.debayer != Debayer::automatic, {"--debayer", word_for(recipe.debayer, kDebayerWords)});
  add(words, recipe.skip_bad, {"--skip-bad"});
  add_saving(words, output);

  std::string line = "cairn";
  for (const std::string& word : words) line.append(" ").append(shell_quoted(word));
  return line;
}

}  // namespace cairn
