#include <fmt/core.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/json_output.hpp"
#include "app/cli/orders.hpp"
#include "app/cli/replay.hpp"
#include "app/gpu_choice.hpp"
#include "core/engine/finishing.hpp"
#include "core/io/inputs.hpp"
#include "core/io/output_file.hpp"
#include "core/io/recognise.hpp"
#include "core/output/finisher.hpp"
#include "core/platform/memory_ceiling.hpp"
#include "core/platform/paths.hpp"
#include "core/recipe/command.hpp"
#include "core/recipe/options.hpp"
#include "core/recipe/recipe_file.hpp"

namespace cairn::cli {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

bool saves_into_folder(const Options& options, const Recipe& recipe) {
  const fs::path& output = options.output.path;
  if (names_a_folder(output)) return true;
  if (!has_image_extension(output))
    return recipe.inputs.size() > 1 || std::ranges::any_of(options.inputs, is_folder);
  if (recipe.inputs.size() == 1) return false;
  throw UsageError(
      "With several inputs the output is a folder, but " + output.string() + " is an image's name",
      "Name a folder, or use cairn stack to make one image.");
}

/// Scripts run again and again with one report's name, so a .json file is replaced unasked; nothing else is.
void check_report_path(const Options& options) {
  std::error_code absent;
  const fs::path target = platform::real_path(options.report);
  if (has_image_extension(options.report) || has_image_extension(target)) {
    throw UsageError("The report cannot have an image's name", "End it in .json.");
  }
  Recipe named;
  named.inputs = {{options.recipe_file}};
  for (const fs::path& path : options.inputs) named.inputs.push_back({path});
  named.calibration = options.recipe.calibration;
  protect_inputs(named, std::span(&options.report, 1));
  io::OutputFile::check_destination(options.report, options.output.save.overwrite ||
                                                        io::has_extension(target, "json") ||
                                                        fs::file_size(target, absent) == 0);
}

std::string summary(const Options& options, const Report& report) {
  const auto used = std::ranges::count_if(report.frames, &FrameReport::used);
  const std::string saved =
      options.command == Command::stack && !names_a_folder(options.output.path) ? options.output.path.string()
      : report.saved.size() == 1
          ? report.saved.front().string()
          : fmt::format("{} files in {}", report.saved.size(), options.output.path.string());
  return fmt::format("Saved {}: {} frame{} on {} in {:.2f} s.{}", saved, used, used == 1 ? "" : "s",
                     report.device == "cpu" ? "the CPU" : report.device, report.seconds.at("total"),
                     report.why_no_gpu.empty() ? "" : " " + report.why_no_gpu + ".");
}

/// The window keeps settings that another method would use; typed on a command line, they are a mistake.
void warn_of_idle_settings(const Recipe& recipe, const Warn& warn) {
  const Output nowhere;
  for (const Option& option : changed_options(recipe, nowhere)) {
    if (option.suits != nullptr && !option.suits(recipe.method))
      warn(fmt::format("{} has no effect on the method {}.", option.flag, about(recipe.method).word));
  }
}

}  // namespace

std::optional<Recipe> run_job(Options options, Console& console, const std::stop_token& stop) {
  if (!options.report.empty()) check_report_path(options);
  check_recipe_names(options);

  DevicePool devices(make_gpu_driver(), options.resources);
  if (options.device.id != "auto") devices.start_early(options.device);
  const platform::MemoryCeiling ceiling(devices.resources().memory);
  JobContext context{devices, options.device, stop};
  context.warn = [&](const std::string& warning) { console.warn(warning); };
  context.progress = [&](Stage stage, std::int64_t done, std::int64_t total) {
    console.progress(stage, done, total);
  };

  Report report;
  // A job starts its report afresh.
  std::vector<std::string> earlier;
  const auto warn_early = [&](const std::string& warning) { console.warn(earlier.emplace_back(warning)); };
  const auto save_report = [&](const std::optional<std::string>& error) {
    report.warnings.insert(report.warnings.begin(), earlier.begin(), earlier.end());
    if (!options.report.empty()) save_text(options.report, report_json(report, error));
  };
  std::optional<Recipe> made;
  try {
    if (options.command == Command::replay) options = replayed(options, warn_early, console, stop);
    const bool each = options.command == Command::each;
    if (options.command == Command::stack && !options.automatic)
      warn_of_idle_settings(options.recipe, warn_early);
    warn_of_reference_pages(options, warn_early);
    const bool stacks = !each && options.recipe.along != Along::none;
    if (stacks && !options.inputs.empty() && (sorts(options) || names_a_folder(options.output.path))) {
      const auto start = std::chrono::steady_clock::now();
      made = stack_groups(options, context, console, warn_early, report);
      const std::chrono::duration<double> all = std::chrono::steady_clock::now() - start;
      if (options.automatic) report.seconds["auto"] = all.count() - report.seconds["total"];
      report.seconds["total"] = all.count();
      if (options.automatic && made)
        warn_of_idle_settings(
            *made, [&](const std::string& warning) { console.warn(report.warnings.emplace_back(warning)); });
      options.output.stretch_if_dark |= options.automatic;
    } else {
      Recipe& recipe = made.emplace(options.recipe);
      for (fs::path& path : each ? expand_inputs(options.inputs) : plain_inputs(options, context, console))
        recipe.inputs.push_back({std::move(path)});
      for (const auto list : Calibration::kLists)
        recipe.calibration.*list = expand_inputs(recipe.calibration.*list);
      if (options.finish) add_own_finish(recipe, options.output, context, warn_early);
      if (options.print_command) {
        fmt::print("{}\n", command_line(recipe, options.output, each));
        return made;
      }
      each ? save_each(recipe, options.output, saves_into_folder(options, recipe), context, report)
           : save_stack(recipe, options.output, context, report);
    }
    if (made) made->findings = report.findings;
    if (made && !options.save_recipe.empty())
      save_recipe(options.save_recipe, {*made, saving_settings(options.output), each}, stop);
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    try {
      save_report(error.what());
    } catch (const FileError& report_error) {
      console.fail(report_error.message());
    }
    if (!report.saved.empty() && options.command == Command::stack && names_a_folder(options.output.path)) {
      for (const fs::path& path : report.saved) console.note("Saved " + path.string() + ".");
    } else if (!report.saved.empty()) {
      console.warn(fmt::format("Only the first {} of the files were saved.", report.saved.size()));
    }
    throw;
  }
  save_report(std::nullopt);
  console.note(summary(options, report));
  return made;
}

}  // namespace cairn::cli
