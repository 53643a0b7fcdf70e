// The look at a batch that comes before it is stacked.

#include "core/engine/looking.hpp"

#include "core/engine/pipeline.hpp"
#include "core/scene/sampler.hpp"
#include "core/scene/screening.hpp"

namespace cairn {
namespace {

/// The job that follows gives the warnings, and says what is wrong with the recipe.
std::vector<UnfitFrame> screen_quietly(Recipe recipe, const JobContext& context, Retained& retained) {
  JobContext quiet = context;
  quiet.warn = {};
  quiet.diagnose = [&](const Diagnostic& one) {
    if (one.concern != Concern::device) return;
    if (context.diagnose) return context.diagnose(one);
    if (context.warn) context.warn(one.message());
  };
  recipe.skip_bad = true;
  std::vector<UnfitFrame> unfit;
  Report report;
  try {
    retained.outdate(recipe);
    Pipeline::run(recipe, quiet, report, retained, [&](Pipeline& pipeline) { unfit = pipeline.screen(); });
  } catch (const DeviceError&) {
    throw;
  } catch (const Error&) {
    retained.forget_from(PipelineStage::calibrate);
    if (recipe.calibration.empty() && !recipe.reference) return {};
    recipe.calibration = {};
    recipe.reference.reset();
    Retained passing;
    return screen_quietly(std::move(recipe), context, passing);
  }
  retained.seconds_before = report.seconds;
  return unfit;
}

JobContext on_the_cpu(JobContext context) {
  context.device = {"cpu"};
  return context;
}

}  // namespace

std::vector<UnfitFrame> Pipeline::screen() {
  sort_frames();
  if (scene::shows_a_sky(recipe)) choose_device(1, {});
  calibrate();
  const Stopwatch watch(runtime.timings, "screen");
  std::vector<UnfitFrame> unfit = scene::screen(recipe, *catalog_, *loader_, runtime);
  const auto sways_masters = [&](const UnfitFrame& frame) {
    return retained_.guessed_scale ||
           retained_.masters->first_lights.contains(recipe.inputs[frame.input].path);
  };
  // The result must be that of its recipe, in which such a frame is unticked.
  const bool stale = retained_.masters && std::ranges::any_of(unfit, sways_masters);
  std::ranges::copy_if(runtime.diagnostics.all(), std::back_inserter(retained_.said),
                       [](const Diagnostic& one) { return one.concern == Concern::calibration; });
  retained_.forget_from(stale ? PipelineStage::calibrate : PipelineStage::select);
  return unfit;
}

void look_at_frames(Recipe& recipe, const JobContext& context, Retained& retained,
                    const std::function<void(SceneReading)>& decide) {
  Timings timings;
  {
    const Stopwatch watch(timings, "recognise");
    scene::Sampler sampler(recipe, context, retained.cache.get());
    decide(scene::recognise(recipe, sampler));
  }
  set_aside(recipe, screen_quietly(recipe, context, retained));
  retained.seconds_before["total"] += timings["recognise"];
  retained.seconds_before.merge(timings);
}

void look_at_frames(Recipe& recipe, const JobContext& context,
                    const std::function<void(SceneReading)>& decide) {
  Retained retained;
  look_at_frames(recipe, on_the_cpu(context), retained, decide);
}

std::vector<UnfitFrame> screen_frames(const Recipe& recipe, const JobContext& context) {
  Retained retained;
  return screen_quietly(recipe, on_the_cpu(context), retained);
}

}  // namespace cairn
