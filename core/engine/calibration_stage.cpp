// The pipeline's calibrate stage.

#include "core/engine/pipeline.hpp"

namespace cairn {

void Pipeline::calibrate() {
  const bool needs_masters = !recipe.calibration.empty() && !retained_.masters;
  // Calibration moves the numbers, and the pages of one result need one scale.
  if (catalog_->needs_scale && !retained_.guessed_scale &&
      (recipe.calibration.empty() ? catalog_->stacks.size() > 1 : needs_masters))
    retained_.guessed_scale = guess_full_scale(catalog_->all_frames(), *catalog_, *loader_, runtime);
  if (needs_masters) {
    const Stopwatch watch(runtime.timings, "calibrate");
    const Lights lights{catalog_->all_frames(), recipe.debayer, retained_.guessed_scale};
    const auto masters = std::make_shared<const Masters>(recipe.calibration, lights, recipe.skip_bad, runtime,
                                                         std::bind_front(&Pipeline::stack_master, this));
    retained_.masters = std::make_shared<const MasterSets>(MasterSets{{}, {masters}});
  }
  loader_->masters = retained_.masters;
}

Image Pipeline::stack_master(const std::string& name, const Recipe& order) {
  JobContext context{runtime.device.pool, runtime.device.choice, runtime.stop()};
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
