#include "core/engine/group_job.hpp"

#include <fmt/format.h>

#include "core/engine/finishing.hpp"
#include "core/engine/looking.hpp"
#include "core/engine/saving.hpp"
#include "core/io/written_formats.hpp"
#include "core/recipe/inputs.hpp"

namespace cairn {
namespace {

/// The stacks that composites still need, by their groups' places.
using GroupStacks = std::map<std::size_t, std::shared_ptr<const Image>>;

/// Runs a job with a report of its own, and adds that to `all` however it ends.
void add_report(Report& all, const std::function<void(Report&)>& job) {
  Report one;
  const auto add = [&] {
    if (one.device != "cpu") all.device = one.device;
    if (!one.why_no_gpu.empty()) all.why_no_gpu = one.why_no_gpu;
    for (const auto& [stage, seconds] : one.seconds) all.seconds[stage] += seconds;
    std::ranges::move(one.warnings, std::back_inserter(all.warnings));
    std::ranges::move(one.frames, std::back_inserter(all.frames));
    std::ranges::move(one.saved, std::back_inserter(all.saved));
  };
  try {
    job(one);
  } catch (...) {
    add();
    throw;
  }
  add();
}

/// A job starts its report afresh, so what was said before it is added afterwards.
void with_early_warnings(const JobContext& context, Report& report,
                         const std::function<void(const Warn&)>& job) {
  std::vector<std::string> said;
  job([&](const std::string& warning) {
    if (context.warn) context.warn(warning);
    said.push_back(warning);
  });
  report.warnings.insert(report.warnings.begin(), said.begin(), said.end());
}

/// Looks at the group if need be, lays it on its target's reference, and gives `work` its pipeline. `finish`
/// may change the recipe once its scene is known.
void run_group(GroupOrder& order, const JobContext& context, Report& report,
               const std::function<void(Pipeline&)>& work, const std::function<void()>& finish = {}) {
  Retained retained;
  if (const auto decide = std::exchange(order.decide, {})) {
    look_at_frames(order.recipe, context, retained,
                   [&](SceneReading reading) { decide(order.recipe, std::move(reading)); });
  }
  use_shared_reference(order.group.shared_reference, order.recipe);
  if (finish) finish();
  retained.outdate(order.recipe);
  Pipeline::run(order.recipe, context, report, retained, work);
}

void stack_and_save(GroupOrder& order, Output output, const JobContext& context, Report& report,
                    const std::function<void(const std::shared_ptr<const Image>&)>& stacked = {}) {
  with_early_warnings(context, report, [&](const Warn& warn) {
    run_group(
        order, context, report, [&](Pipeline& pipeline) { save_result(pipeline, output, stacked); },
        [&] {
          order.steps_given = order.recipe.edits;
          if (order.finishes) add_own_finish(order.recipe, output, context, warn);
        });
  });
}

/// No result may replace a file of any group.
void protect_all(std::span<const GroupOrder> orders, const Paths& results) {
  for (const GroupOrder& order : orders) protect_inputs(order.recipe, results);
}

void write_composite(std::span<const GroupOrder> orders, const Composite& composite,
                     const GroupStacks& stacks, const Output& output, const JobContext& context,
                     Report& all) {
  std::vector<const Image*> channels;
  for (const std::size_t place : composite.groups) {
    if (!stacks.contains(place) || !stacks.at(place)) throw Error("It needs " + orders[place].group.name);
    channels.push_back(stacks.at(place).get());
  }
  const GroupOrder& red = orders[composite.groups.front()];
  const auto sound =
      std::ranges::find_if(red.group.frames, [](const auto& file) { return file->problem.empty(); });
  const auto image = std::make_shared<const Image>(compose(composite, channels, context.stop));
  add_report(all, [&](Report& report) {
    with_early_warnings(context, report, [&](const Warn& warn) {
      Recipe recipe{
          .inputs = {}, .method = red.recipe.method, .edits = red.steps_given.value_or(red.recipe.edits)};
      Output own = output;
      const SampleType frames = (*sound)->stored.type;
      recipe.align = red.recipe.align;
      if (red.finishes)
        add_own_finish({image->shape(), image->metadata}, red.recipe.scene.value_or(Scene::plain), recipe,
                       own, warn);
      run_once(recipe, context, report, [&](Pipeline& pipeline) { save_made(pipeline, own, image, frames); });
    });
  });
}

}  // namespace

void use_shared_reference(const std::optional<FrameKey>& shared, Recipe& recipe) {
  if (!shared || recipe.reference || recipe.align == Alignment::none) return;
  recipe.reference = shared;
  // Each group would be cropped to other edges.
  if (recipe.scene && !recipe.set_by_user.contains(Setting::crop)) recipe.crop = Crop::none;
}

void save_group(GroupOrder& order, const Output& output, const JobContext& context, Report& report) {
  stack_and_save(order, output, context, report);
}

std::filesystem::path result_in(const Output& folder, const std::string& name, const Headers& frames) {
  const bool fits = std::ranges::any_of(frames, [](const auto& file) { return file->astronomical; });
  const FileFormat format = folder.folder_format.value_or(fits ? FileFormat::fits : FileFormat::tiff);
  return folder.path / (name + extensions_of(format).front());
}

void save_groups(std::span<GroupOrder> orders, const Output& output, const JobContext& context,
                 Report& report) {
  report = {};
  std::vector<FrameGroup> groups;
  Paths paths;
  for (const GroupOrder& order : orders) {
    groups.push_back(order.group);
    paths.push_back(result_in(output, order.group.name, order.group.frames));
  }
  const std::vector<Composite> composites = composites_of(groups);
  GroupStacks stacks;
  for (const Composite& composite : composites) {
    paths.push_back(result_in(output, composite.name, groups[composite.groups.front()].frames));
    for (const std::size_t place : composite.groups) stacks[place] = nullptr;
  }
  protect_all(orders, paths);
  make_folder(output.path);

  std::string failures;
  const auto attempt = [&](const std::string& name, std::size_t place,
                           const std::function<void(const Output&)>& save) {
    Output own = output;
    own.path = paths[place];
    try {
      // A name that is taken is told before every frame is read.
      check_can_save(own.path, {1, 1, 1, SampleType::u8}, {}, own.save);
      save(own);
    } catch (const UsageError&) {
      throw;
    } catch (const DeviceError&) {
      throw;
    } catch (const Error& error) {
      const Advice advice = error.advice();
      failures += fmt::format("{}{} was not saved. {}", failures.empty() ? "" : " ", name,
                              (advice == Advice::overwrite ? Error(error.what()) : error).message());
    }
  };
  for (std::size_t place = 0; place < orders.size(); ++place) {
    const auto keep = [&](const std::shared_ptr<const Image>& stack) {
      if (stacks.contains(place)) stacks[place] = stack;
    };
    attempt(groups[place].name, place, [&](const Output& own) {
      add_report(report, [&](Report& one) { stack_and_save(orders[place], own, context, one, keep); });
    });
  }
  for (std::size_t i = 0; i < composites.size(); ++i) {
    attempt("The " + composites[i].palette + " composite", orders.size() + i,
            [&](const Output& own) { write_composite(orders, composites[i], stacks, own, context, report); });
  }
  if (!failures.empty()) throw Error(failures.substr(0, failures.size() - 1));
}

void save_composite(std::span<GroupOrder> orders, const Composite& composite, const Output& output,
                    const JobContext& context, Report& report) {
  report = {};
  protect_all(orders, {output.path});
  GroupStacks stacks;
  for (const std::size_t place : std::set(composite.groups.begin(), composite.groups.end())) {
    add_report(report, [&](Report& one) {
      run_group(orders[place], context, one, [&](Pipeline& pipeline) {
        pipeline.choose_device(1, {});
        const Wishes in_float{[](const Admission& /*frames*/) { return StackDepth{SampleType::f32}; }};
        stacks[place] = std::make_shared<const Image>(pipeline.stack(0, in_float).image);
      });
    });
  }
  write_composite(orders, composite, stacks, output, context, report);
}

}  // namespace cairn
