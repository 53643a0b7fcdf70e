#include "app/cli/orders.hpp"
#include "core/platform/paths.hpp"

#include <fmt/format.h>

#include "core/io/output_file.hpp"
#include "core/io/text.hpp"
#include "core/output/finisher.hpp"
#include "core/recipe/inputs.hpp"

namespace cairn::cli {
namespace {

std::int64_t frames_in(const GroupOrder& order) {
  std::int64_t count = 0;
  for (const SharedHeader& file : order.group.frames) count += std::ssize(file->shapes);
  return count;
}

void refuse_single_outputs(const Options& options, const std::string& why) {
  for (const char* flag : {"--rejection-map", "--depth-map", "--save-aligned", "--save-recipe"}) {
    if (options.given.contains(flag))
      throw UsageError(fmt::format("{} needs a single stack, but {}", flag, why),
                       "Stack one group by itself; cairn plan --print-commands shows how.");
  }
}

/// Names the groups that are not `stacked`, and lists their frames for the report.
std::vector<FrameReport> tell_of_others(const Orders& orders, const std::vector<std::size_t>& stacked,
                                        const std::string& saved, const Warn& warn) {
  constexpr std::size_t kMostNamed = 20;
  std::vector<std::string> names;
  std::vector<FrameReport> frames;
  for (std::size_t place = 0; place < orders.groups.size(); ++place) {
    if (std::ranges::count(stacked, place) > 0) continue;
    const FrameGroup& group = orders.groups[place].group;
    const std::int64_t count = frames_in(orders.groups[place]);
    names.push_back(group.frames.size() == 1
                        ? fmt::format("{} ({})", group.name, group.frames.front()->path.string())
                        : fmt::format("{} ({} frames)", group.name, count));
    for (const SharedHeader& file : group.frames)
      frames.push_back({file->path, {}, false, "it belongs to another group, " + group.name});
  }
  if (names.size() > kMostNamed) {
    names[kMostNamed] = fmt::format("{} more", names.size() - kMostNamed);
    names.resize(kMostNamed + 1);
  }
  if (!names.empty()) {
    warn(
        fmt::format("Only {} was saved. Left out {}, which {} not belong with it. Name a folder as OUT to "
                    "save every group, or add --split none.",
                    saved, io::listed(names, "and"), frames.size() == 1 ? "does" : "do"));
  }
  return frames;
}

void sort_as_gathered(std::vector<FrameReport>& frames, const Paths& files) {
  std::map<std::string, std::size_t> places;
  for (const std::filesystem::path& path : files) places.emplace(platform::spelling(path), places.size());
  std::ranges::stable_sort(
      frames, {}, [&](const FrameReport& frame) { return places.at(platform::spelling(frame.path)); });
}

}  // namespace

std::optional<Recipe> stack_groups(const Options& options, const JobContext& context, Console& console,
                                   const Warn& warn, Report& report) {
  Output output = options.output;
  output.stretch_if_dark |= options.automatic;
  const bool into_folder = names_a_folder(output.path);
  if (into_folder) refuse_single_outputs(options, "OUT is a folder");
  // A name that cannot be saved to is told before every frame is read.
  if (!into_folder) saved_depth(output, SampleType::u8);
  Orders orders = make_orders(options, context, console);
  if (!into_folder) {
    Recipe all;
    for (const std::filesystem::path& path : orders.files) all.inputs.push_back({path});
    protect_inputs(all, Paths{output.path, output.rejection_map, output.depth_map});
    io::OutputFile::check_destination(output.path, output.save.overwrite);
  }
  if (!orders.passed_over.empty()) console.note(describe_passed_over(orders.passed_over));
  std::ranges::for_each(orders.warnings, warn);

  std::vector<FrameGroup> groups;
  groups.reserve(orders.groups.size());
  for (const GroupOrder& order : orders.groups) groups.push_back(order.group);
  const std::vector<Composite> composites = composites_of(groups);
  std::vector<FrameReport> others;
  std::optional<Recipe> single;
  if (into_folder) {
    save_groups(orders.groups, output, context, report);
  } else if (!composites.empty()) {
    refuse_single_outputs(options, "the filters make a composite");
    const Composite& composite = composites.front();
    others = tell_of_others(orders, composite.groups, "the " + composite.palette + " composite", warn);
    save_composite(orders.groups, composite, output, context, report);
  } else {
    const auto largest = std::ranges::max_element(orders.groups, {}, frames_in);
    others = tell_of_others(orders, {static_cast<std::size_t>(largest - orders.groups.begin())},
                            largest->group.name, warn);
    save_group(*largest, output, context, report);
    single = largest->recipe;
  }
  std::ranges::move(others, std::back_inserter(report.frames));
  if (groups.size() > 1) sort_as_gathered(report.frames, orders.files);
  return single;
}

}  // namespace cairn::cli
