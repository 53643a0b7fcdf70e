#include "app/cli/replay.hpp"

#include <fmt/core.h>

#include "core/io/inputs.hpp"
#include "core/io/output_file.hpp"
#include "core/output/finisher.hpp"
#include "core/recipe/inputs.hpp"

namespace cairn::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostNamed = 20;

[[noreturn]] void refuse_missing(const std::vector<fs::path>& files) {
  std::string names;
  for (std::size_t i = 0; i < std::min(files.size(), kMostNamed); ++i)
    names += (i == 0 ? "" : ", ") + files[i].string();
  if (files.size() > kMostNamed) names += fmt::format(" and {} more", files.size() - kMostNamed);
  throw Error(fmt::format("{} of the recipe's files {} missing or unreadable: {}", files.size(),
                          files.size() == 1 ? "is" : "are", names),
              "Find moved files with --search FOLDER, name other inputs after the recipe, or go on without "
              "them with --skip-bad.");
}

void settle_inputs(StoredRecipe& stored, const Options& options, const Warn& warn, Console& console,
                   const std::stop_token& stop) {
  if (!options.inputs.empty()) replace_inputs(stored, expand_inputs(options.inputs), stop);
  if (!options.search.empty()) {
    const int found = find_inputs(stored, options.search, stop);
    console.note(
        fmt::format("Found {} moved file{} in {}.", found, found == 1 ? "" : "s", options.search.string()));
  }
  std::vector<fs::path> missing;
  for (const InputProblem& problem : check_inputs(stored, stop)) {
    if (problem.kind == InputProblem::Kind::missing) {
      missing.push_back(problem.path);
    } else {
      warn(problem.path.string() + " has changed since the recipe was made, so the result may differ.");
    }
  }
  if (missing.empty()) return;
  if (!options.recipe.skip_bad) refuse_missing(missing);
  stored.recipe.findings = {};
}

/// The recipe's way of saving, as far as the command line says nothing and the format allows.
Output merged_output(const Output& stored, const Options& options, const Warn& warn) {
  Output output = options.output;
  output.stretch |= stored.stretch;
  output.stretch_if_dark |= stored.stretch_if_dark;
  if (!options.given.contains("--page")) output.page = stored.page;
  if (!options.given.contains("--quality")) output.save.jpeg_quality = stored.save.jpeg_quality;
  if (output.depth || output.unit_range) return output;
  const auto format = output_format(output.path);
  const SampleType depth = stored.depth.value_or(stored.unit_range ? SampleType::f32 : SampleType::u8);
  if (format && depth > deepest_type(*format)) {
    warn(fmt::format("{} cannot hold the recipe's {} samples, so the result is {}.", format_name(*format),
                     describe(depth), describe(deepest_type(*format))));
  } else {
    output.depth = stored.depth;
    output.unit_range = stored.unit_range;
  }
  return output;
}

}  // namespace

Options replayed(const Options& options, const Warn& warn, Console& console, const std::stop_token& stop) {
  StoredRecipe stored = open_recipe(options.recipe_file);
  const Output& output = options.output;
  Recipe itself;
  itself.inputs = {{options.recipe_file}};
  protect_inputs(itself, std::span(&output.path, 1));
  settle_inputs(stored, options, warn, console, stop);

  Recipe& recipe = stored.recipe;
  recipe.skip_bad |= options.recipe.skip_bad;
  if (options.given.contains("--debayer")) recipe.debayer = options.recipe.debayer;

  Options job = options;
  job.command = stored.each ? Command::each : Command::stack;
  job.inputs.clear();
  job.recipe = std::move(recipe);
  job.output = merged_output(stored.saving, options, warn);
  return job;
}

void check_recipe_names(const Options& options) {
  for (const fs::path& input : options.inputs) {
    std::error_code absent;
    if (has_recipe_extension(input) && !fs::is_directory(input, absent))
      throw UsageError(input.string() + " is a recipe, not an image", "Use cairn replay RECIPE -o OUT.");
  }
  if (!options.given.contains("--save-recipe")) return;
  if (!has_recipe_extension(options.save_recipe))
    throw UsageError("The name for --save-recipe must end in .cairn");
  io::OutputFile::check_destination(options.save_recipe, options.output.save.overwrite);
}

void warn_of_reference_pages(const Options& options, const Warn& warn) {
  if (!options.given.contains("--reference") || !options.recipe.reference) return;
  const fs::path& file = options.recipe.reference->path;
  try {
    if (const std::int64_t frames = open_image(file)->info().axes.frames(); frames > 1)
      warn(fmt::format("{} has {} frames, and --reference takes the first.", file.string(), frames));
  } catch (const FileError&) {  // NOLINT(bugprone-empty-catch)
    // The job reports a reference that cannot be read.
  }
}

}  // namespace cairn::cli
