#include "app/cli/commands.hpp"

#include <fmt/format.h>

#include "app/cli/json_output.hpp"
#include "app/cli/orders.hpp"
#include "core/io/text.hpp"
#include "core/recipe/command.hpp"

namespace cairn::cli {
namespace {

void print_group(const GroupOrder& order, std::span<const CalibrationSet> sets, const SceneReading& reading) {
  const auto print = [](const std::string& line) { fmt::print("{}\n", io::printable(line)); };
  const FrameGroup& group = order.group;
  std::size_t frames = 0;
  for (const SharedHeader& file : group.frames) frames += file->shapes.size();
  const std::optional<double> exposure = total_exposure(group.frames);
  print(fmt::format("{}: {} frame{}{}{}", group.name, frames, frames == 1 ? "" : "s",
                    group.filter.empty() ? "" : ", filter " + group.filter,
                    exposure >= 1 ? ", " + describe_exposure(*exposure) + " in all" : ""));
  print(fmt::format("  {}: {}.", describe(reading.scene), reading.reason));
  for (const CalibrationSet& set : sets) {
    std::vector<std::string> counts;
    for (const Role role : kCalibrationRoles) {
      const Paths& files = set.files.*about(role).list;
      if (!files.empty())
        counts.push_back(fmt::format("{} × {}{}", files.size(), word_for(role),
                                     role == Role::dark && set.scaled_to ? " (scaled)" : ""));
    }
    if (!order.recipe.calibration.empty())
      print(fmt::format("  {} from {} on: {}.", set.lights.size(),
                        set.lights.front()->path.filename().string(),
                        counts.empty() ? "no calibration" : io::listed(counts, "and")));
  }
}

std::string command_for(const GroupOrder& order, const SceneReading& reading, const Output& folder) {
  Recipe recipe{.inputs = order.recipe.inputs, .edits = {}, .calibration = order.recipe.calibration};
  if (reading.settings.align != Alignment::none) recipe.reference = order.group.shared_reference;
  return command_line(recipe, {result_in(folder, order.group.name, order.group.frames)}) +
         " --auto --split none";
}

/// What the job would only say once it runs.
void foresee(Orders& orders) {
  for (std::size_t place = 0; place < orders.groups.size(); ++place) {
    const GroupOrder& order = orders.groups[place];
    const std::vector<CalibrationSet>& sets = orders.calibration[place];
    for (const SharedHeader& file : order.group.frames) {
      if (!file->problem.empty()) orders.passed_over.push_back({file->path, file->problem});
    }
    for (const Role role : {Role::dark, Role::flat}) {
      if (const std::size_t count = count_lacking(sets, role);
          count > 0 && !(order.recipe.calibration.*about(role).list).empty())
        orders.warnings.push_back(
            fmt::format("No {} suits {} of the frames of {}.", word_for(role), count, order.group.name));
    }
    for (const CalibrationSet& set : sets) {
      if (set.scaled_to)
        orders.warnings.push_back(fmt::format("{} has no dark of {}, so the nearest is scaled.",
                                              order.group.name, describe_exposure(*set.scaled_to)));
    }
  }
}

}  // namespace

void run_plan(Options options, Console& console, const std::stop_token& stop) {
  if (options.json && options.print_command)
    throw UsageError("--json and --print-commands exclude each other", "Give one of them.");
  options.automatic = true;
  DevicePool devices(nullptr, options.resources);
  const JobContext context{devices, {"cpu"}, stop};
  Orders orders = make_orders(options, context, console);
  foresee(orders);
  std::vector<SceneReading> readings;
  std::vector<FrameGroup> groups;
  for (const GroupOrder& order : orders.groups) {
    readings.push_back(recognise_scene(order.recipe, context));
    groups.push_back(order.group);
  }
  if (options.json) return fmt::print("{}", plan_json(orders, readings));

  for (std::size_t place = 0; place < groups.size(); ++place) {
    if (options.print_command) {
      fmt::print("{}\n", command_for(orders.groups[place], readings[place], options.output));
    } else {
      print_group(orders.groups[place], orders.calibration[place], readings[place]);
    }
  }
  for (const Composite& composite : composites_of(groups)) {
    std::vector<std::string> names;
    names.reserve(composite.groups.size());
    for (const std::size_t place : composite.groups) names.push_back(groups[place].name);
    if (!options.print_command)
      fmt::print("{}\n", io::printable(fmt::format("{}: {}, from {}", composite.name, composite.palette,
                                                   io::listed(names, "and"))));
  }
  if (!orders.passed_over.empty()) console.note(describe_passed_over(orders.passed_over));
  for (const std::string& warning : orders.warnings) console.warn(warning);
}

}  // namespace cairn::cli
