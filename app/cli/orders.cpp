#include "app/cli/orders.hpp"

#include <fmt/format.h>

#include "core/io/inputs.hpp"
#include "core/io/written_formats.hpp"
#include "core/recipe/options.hpp"

namespace cairn::cli {
namespace {

/// Options that only some methods take would be refused with the scene's own.
void respect_options(Recipe& recipe, const Output& output, SceneReading& reading) {
  const auto& set = recipe.set_by_user;
  const bool needs_rejection =
      set.contains(Setting::threshold) || set.contains(Setting::grow) || !output.rejection_map.empty();
  StackMethod& method = reading.settings.method;
  if (needs_rejection && !rejects(method)) method = StackMethod::robust;
  if (recipe.weight != Weighting::none && !rejects(method)) method = StackMethod::mean;
  const bool wants_light =
      output.depth == SampleType::f32 || output.unit_range ||
      is_astronomical(output.folder_format ? output.folder_format : output_format(output.path));
  if (method == StackMethod::fuse && wants_light) method = StackMethod::hdr;
  if (!output.mask.empty()) reading.settings = usual_settings(Scene::nightscape);
  if (!output.depth_map.empty()) method = StackMethod::focus;
}

void decide_aloud(const std::string& prefix, const Output& output, Console& console, Recipe& recipe,
                  SceneReading reading) {
  respect_options(recipe, output, reading);
  apply_scene(recipe, reading.scene, reading);
  std::vector<std::string> lines = describe_reading(reading, recipe);
  lines.front().insert(0, prefix);
  for (const std::string& line : lines) console.note(line);
}

/// The options' settings, for any group.
Recipe settings_of(const Options& options) {
  Recipe recipe = options.recipe;
  if (!options.automatic) return recipe;
  for (const Option& option : options_of(recipe, options.output)) {
    if (option.setting && options.given.contains(std::string(option.flag)))
      recipe.set_by_user.insert(*option.setting);
  }
  // For frames that turn out not to align.
  recipe.skip_bad = true;
  return recipe;
}

Gathered gather_inputs(const Options& options, Search otherwise, const JobContext& context) {
  return gather(options.inputs, options.recursive ? Search::all_subfolders : otherwise, context.stop);
}

}  // namespace

bool sorts(const Options& options) {
  return options.automatic || options.split.value_or(Split::none) != Split::none;
}

bool names_a_folder(const std::filesystem::path& output) {
  std::error_code absent;
  return is_directory(output, absent) || !output.has_filename();
}

Orders make_orders(const Options& options, const JobContext& context, Console& console) {
  Grouping sorted;
  if (sorts(options)) {
    sorted = sort_files(gather_inputs(options, Search::named_subfolders, context),
                        options.split.value_or(Split::automatic), context);
  } else {
    const Workers workers{context.devices.resources().threads, context.stop};
    sorted.files = plain_inputs(options, context, console);
    sorted.groups = split_into_groups(read_headers(sorted.files, workers), Split::none, context);
  }
  Orders orders{{}, {}, std::move(sorted.passed_over), {}, std::move(sorted.files)};
  const Recipe settings = settings_of(options);
  std::map<Role, Paths> named;
  Library library = sorted.library;
  for (const Role role : kCalibrationRoles) {
    for (const SharedHeader& file : library[role]) {
      if (!file->problem.empty())
        orders.warnings.push_back("Left out " + file->path.string() + ": " + file->problem + ".");
    }
    const Paths files = expand_inputs(settings.calibration.*about(role).list);
    if (!files.empty())
      library[role] = read_headers(named[role] = files, {context.devices.resources().threads, context.stop});
  }
  for (FrameGroup& group : sorted.groups) {
    Recipe recipe = settings;
    for (const SharedHeader& file : group.frames) recipe.inputs.push_back({file->path});
    if (const auto& steady = options.steady_reference;
        steady && !group.shared_reference &&
        std::ranges::count(recipe.inputs, steady->path, &Input::path) > 0)
      recipe.reference = steady;
    Matched matched = match_with_choices(group.frames, library, named);
    recipe.calibration = std::move(matched.files);
    recipe.match_calibration |= sorts(options) && !recipe.calibration.empty();
    const auto& sets = orders.calibration.emplace_back(std::move(matched.sets));
    std::ranges::move(unsuited_roles(group.name, sets, library), std::back_inserter(orders.warnings));

    const std::string prefix = sorted.groups.size() > 1 ? group.name + ". " : "";
    GroupOrder& order = orders.groups.emplace_back(GroupOrder{std::move(group), std::move(recipe)});
    order.finishes = options.finish;
    if (options.automatic)
      order.decide = std::bind_front(decide_aloud, prefix, std::cref(options.output), std::ref(console));
  }
  return orders;
}

Paths plain_inputs(const Options& options, const JobContext& context, Console& console) {
  Gathered gathered = gather_inputs(options, Search::no_subfolders, context);
  if (gathered.files == options.inputs) return gathered.files;
  Headers files = read_headers(gathered.files, {context.devices.resources().threads, context.stop});
  std::ranges::move(gathered.searched ? pass_over_copies(files) : pass_over_maps(files),
                    std::back_inserter(gathered.passed_over));
  if (!gathered.passed_over.empty()) console.note(describe_passed_over(gathered.passed_over));
  if (!gathered.searched) return paths_of(files);
  const auto calibrates = [](const SharedHeader& file) { return file->role != Role::light; };
  if (!std::ranges::all_of(files, calibrates)) {
    if (const std::size_t count = std::erase_if(files, calibrates); count > 0)
      console.warn(fmt::format("Passed over {} calibration frame{}. With --auto they calibrate the others.",
                               count, count == 1 ? "" : "s"));
  }
  return paths_of(files);
}

}  // namespace cairn::cli
