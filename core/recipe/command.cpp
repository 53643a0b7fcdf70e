#include "core/recipe/command.hpp"

#include <algorithm>

#include "core/io/inputs.hpp"
#include "core/io/recognise.hpp"
#include "core/platform/paths.hpp"
#include "core/recipe/options.hpp"
#include "core/recipe/shell_quoting.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

[[noreturn]] void refuse(const std::string& what) {
  throw Error("A command line cannot say " + what, "Save the recipe as a .cairn file, and use cairn replay.");
}

/// Absolute, so that it works from any folder and never looks like an option.
std::string name(const fs::path& path) {
  fs::path whole = platform::absolute_path(path);
  if (std::ranges::count(whole, fs::path(".")) == 0) return whole.string();
  fs::path tidy;
  for (const fs::path& part : whole) {
    if (part != ".") tidy /= part;
  }
  return tidy.string();
}

/// Their folder if it gives exactly these, and will still do so once the result is saved.
Words file_names(Words names, const Output& output) {
  std::ranges::transform(names, names.begin(), name);
  if (names.size() < 2) return names;
  const fs::path folder = fs::path(names.front()).parent_path();
  std::error_code absent;
  if (!output.path.empty() &&
      fs::equivalent(folder, platform::absolute_path(output.path).parent_path(), absent))
    return names;
  try {
    const auto same = [](const fs::path& file, const std::string& text) { return file.string() == text; };
    return std::ranges::equal(expand_inputs(std::span(&folder, 1)), names, same) ? Words{folder.string()}
                                                                                 : names;
  } catch (const FileError&) {
    return names;
  }
}

Words input_names(const Recipe& recipe, const Output& output) {
  Words files;
  for (const Input& input : recipe.inputs) {
    if (!input.ticked) continue;
    if (!input.left_out.empty()) refuse("which pages of " + input.path.filename().string() + " are left out");
    files.push_back(input.path.string());
  }
  if (files.empty()) throw Error("No frame is ticked");
  return file_names(std::move(files), output);
}

/// Cairn's own choice may date from other ticks, so it is named too, where that changes nothing else: naming
/// a camera's RAW file would also make it the one whose white balance counts. Naming one that was
/// unfit to set the level would make it do so, and an exposure bracket would take its movers from it.
void name_the_reference(Recipe& recipe) {
  refresh_findings(recipe);
  const std::optional<FrameKey>& found = recipe.findings.reference;
  if (recipe.reference && recipe.reference->page != 0) refuse("which page is the reference");
  if (!recipe.reference && found && !blends_exposures(recipe.method) && !recipe.findings.level_reference &&
      found->page == 0 && !io::has_raw_extension(found->path))
    recipe.reference = found;
}

Words editing_command(const std::vector<Edit>& edits) {
  if (edits == std::vector<Edit>{Grey{}}) return {"grey"};
  // At radius 0, erosion changes nothing.
  const Edit edit = edits.empty() ? Morph{MorphOp::erode, Footprint::disc, 0} : edits.front();
  const auto* morph = std::get_if<Morph>(&edit);
  if (morph == nullptr || edits.size() > 1) {
    Words words{"edit"};
    for (const Edit& one : edits) words.insert(words.end(), {"--then", to_text(one)});
    return words;
  }
  Words words{"morph", word_for(morph->op), "--radius", std::to_string(morph->radius)};
  if (morph->footprint != Footprint::disc) words.insert(words.end(), {"--shape", word_for(morph->footprint)});
  return words;
}

void add_option(const Option& option, const Output& output, Words& command) {
  using enum Value::Form;
  const Value::Form form = option.value.form;
  Words texts = option.value.get();
  if (form == frame) texts.resize(1);
  if (form == frame || form == file || form == files) texts = file_names(std::move(texts), output);
  for (std::string& text : texts) {
    command.emplace_back(option.flag);
    if (form != flag) command.push_back(std::move(text));
  }
}

}  // namespace

std::string command_line(Recipe recipe, const Output& output, bool each) {
  Words words = each ? editing_command(recipe.edits) : Words{"stack"};
  std::ranges::move(input_names(recipe, output), std::back_inserter(words));
  words.insert(words.end(), {"-o", output.path.empty() ? "result.tif" : name(output.path)});
  if (!each) name_the_reference(recipe);
  for (const Option& option : changed_options(recipe, output)) {
    const bool counts = each ? option.for_every_job : option.suits == nullptr || option.suits(recipe.method);
    if (counts && !option.flag.empty()) add_option(option, output, words);
  }
  std::string line = "cairn";
  for (const std::string& word : words) line.append(" ").append(shell_quoted(word));
  return line;
}

}  // namespace cairn
