// The pipeline's calibrate stage.

#include <fmt/format.h>

#include "core/catalog/matching.hpp"
#include "core/engine/pipeline.hpp"
#include "core/platform/paths.hpp"

namespace cairn {
namespace {

/// Unticked lights count too, so that a tick changes no other light's masters.
std::vector<CalibrationSet> matched_sets(const Recipe& recipe, Runtime& runtime) {
  Library library;
  for (const Role role : kCalibrationRoles) {
    Headers& files = library[role] = read_headers(recipe.calibration.*about(role).list, runtime.workers);
    const bool none_is_sound =
        std::ranges::all_of(files, [](const auto& one) { return !one->problem.empty(); });
    for (const SharedHeader& file : files) {
      if (file->problem.empty()) continue;
      if (!recipe.skip_bad || none_is_sound) throw FileError(file->path, file->problem);
      runtime.diagnostics.warn(
          {Concern::calibration, "Left out " + file->path.string() + ": " + file->problem + "."});
    }
  }
  Paths lights;
  for (const Input& input : recipe.inputs) lights.push_back(input.path);
  std::vector<CalibrationSet> sets =
      match_calibration(read_headers(lights, runtime.workers), library, Unsuited::used);
  for (const Role role : {Role::dark, Role::flat}) {
    for (const CalibrationSet& set : sets) {
      if (library[role].empty() || !(set.files.*about(role).list).empty()) continue;
      const std::size_t count = count_lacking(sets, role);
      runtime.diagnostics.warn(
          {Concern::calibration, fmt::format("No {0} suits {1}{2}, which went without. Add {0}s that match.",
                                             word_for(role), set.lights.front()->path.string(),
                                             count > 1 ? fmt::format(" and {} more", count - 1) : "")});
      break;
    }
  }
  return sets;
}

bool gives_other_masters(const MasterSets& before, const MasterSets& now) {
  return std::ranges::any_of(now.set_of, [&](const auto& light) {
    const auto known = before.set_of.find(light.first);
    return known != before.set_of.end() && before.sources[known->second] != now.sources[light.second];
  });
}

}  // namespace

void Pipeline::calibrate() {
  const bool needs_masters = !recipe.calibration.empty() && !retained_.masters;
  // Calibration moves the numbers, and the pages of one result need one scale.
  if (catalog_->needs_scale && !retained_.guessed_scale &&
      (recipe.calibration.empty() ? catalog_->stacks.size() > 1 : needs_masters))
    retained_.guessed_scale = guess_full_scale(catalog_->all_frames(), *catalog_, *loader_, runtime);
  if (needs_masters || (retained_.masters && recipe.match_calibration && !retained_.masters_matched)) {
    const Stopwatch watch(runtime.timings, "calibrate");
    const std::shared_ptr<const MasterSets> masters = make_masters();
    if (retained_.masters && gives_other_masters(*retained_.masters, *masters)) {
      retained_.frames.reset();
      retained_.cache->forget_developed();
      forget_from(PipelineStage::measure, retained_.findings);
    }
    retained_.masters = masters;
    retained_.masters_matched = true;
  }
  loader_->masters = retained_.masters;
}

std::shared_ptr<const MasterSets> Pipeline::make_masters() {
  const std::vector<CalibrationSet> sets = recipe.match_calibration
                                               ? matched_sets(recipe, runtime)
                                               : std::vector<CalibrationSet>{{{}, recipe.calibration}};
  // Sets often share a dark or a flat, which is stacked once.
  std::map<std::uint64_t, Image> stacked;
  const auto stack_shared = [&](const std::string& name, const Recipe& order) {
    if (sets.size() == 1) return stack_master(name, order);
    const std::uint64_t key = StageKeys(order)[PipelineStage::integrate];
    if (!stacked.contains(key)) stacked[key] = stack_master(name, order);
    return stacked[key].clone();
  };
  const MasterSets before = retained_.masters ? *retained_.masters : MasterSets();
  const std::vector<Frame> frames = catalog_->all_frames();
  MasterSets made;
  for (const CalibrationSet& set : sets) {
    std::set<std::string> paths;
    for (const SharedHeader& light : set.lights) paths.insert(platform::spelling(light->path));
    Lights lights{{}, recipe.debayer, retained_.guessed_scale, set.scaled_to.has_value()};
    std::ranges::copy_if(frames, std::back_inserter(lights.frames), [&](const Frame& frame) {
      return !recipe.match_calibration || paths.contains(platform::spelling(frame.path));
    });
    if (lights.frames.empty()) continue;
    made.first_lights.insert(lights.frames.front().path);
    for (const std::string& path : paths) made.set_of.emplace(path, made.sets.size());
    const auto known = std::ranges::find(before.sources, made.sources.emplace_back(set.files, set.scaled_to));
    made.sets.push_back(
        known != before.sources.end()
            ? before.sets[known - before.sources.begin()]
            : std::make_shared<const Masters>(set.files, lights, recipe.skip_bad, runtime, stack_shared));
  }
  if (made.sets.empty()) catalog_->throw_no_frames();
  return std::make_shared<const MasterSets>(std::move(made));
}

Image Pipeline::stack_master(const std::string& name, const Recipe& order) {
  // A master that is ready is only read, which need not wait for a GPU to start.
  const DeviceChoice device = rejects(order.method) ? runtime.device.choice : DeviceChoice{"cpu"};
  JobContext context{runtime.device.pool, device, runtime.stop()};
  context.device_failed = runtime.device.failed;
  context.diagnose = [&](const Diagnostic& one) {
    runtime.diagnostics.warn(
        {Concern::calibration, one.text, {}, one.advice, one.master.empty() ? name : one.master});
  };
  context.progress = [&](Stage stage, std::int64_t done, std::int64_t total) {
    if (stage != Stage::checking) runtime.progress(Stage::calibrating, done, total);
  };
  Report unread;
  return stack_once(order, context, unread,
                    [](const Admission& /*frames*/) { return StackDepth{SampleType::f32}; });
}

}  // namespace cairn
