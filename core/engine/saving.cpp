#include "core/engine/saving.hpp"

#include "core/engine/frame_series.hpp"
#include "core/io/written_formats.hpp"
#include "core/output/aligned_frames.hpp"
#include "core/output/maps.hpp"
#include "core/output/recipe_embedding.hpp"
#include "core/recipe/compatibility.hpp"
#include "core/stack/result.hpp"
#include "core/steps/own_finish.hpp"

namespace cairn {
namespace {

/// Wrong usage is told before any file is read.
Maps check_output(const Recipe& recipe, const Output& output) {
  saved_depth(output, SampleType::u8);
  Maps maps(recipe.method, output);
  if (output.page > 0 && !maps.path().empty())
    throw UsageError("A map is saved with all pages, or not at all");
  if (!output.mask.empty() && recipe.align != Alignment::nightscape)
    throw UsageError("Only a nightscape has a mask to save", "Use the alignment nightscape.");
  protect_inputs(recipe, std::array{output.path, maps.path(), output.mask});
  return maps;
}

void save_mask(Pipeline& pipeline, const Output& output) {
  Image mask = picture_of(*pipeline.plan(0).sky);
  mask.metadata.history = "sky map of a nightscape";
  save_image(output.mask, mask, {output.save.overwrite}, pipeline.runtime.diagnostics.warner(Concern::result),
             pipeline.runtime.stop());
  pipeline.saved.push_back(output.mask);
}

Finisher finisher_for(Pipeline& pipeline, const Output& output, SampleType frames) {
  const StackMethod method = pipeline.recipe.method;
  const bool in_float = is_astronomical(output_format(output.path)) && about(method).depth != SampleType::u8;
  const SampleType saved = saved_depth(output, in_float ? SampleType::f32 : gained_depth(method, frames));
  return {pipeline.runtime, pipeline.recipe.edits, output, saved, has(method, kAddsLight)};
}

/// A tone curve needs the stack at its full depth. Otherwise the stack is rounded once, to the depth that is
/// saved.
StackDepth working_depth(const Finisher& finisher, const Output& output, SampleType gained,
                         const Metadata& metadata) {
  if (finisher.takes_floats()) return {SampleType::f32};
  return finisher.applies_curve(metadata) ? StackDepth{gained}
                                          : StackDepth{finisher.depth(), output.unit_range};
}

}  // namespace

bool save_shown(Pipeline& pipeline, const Output& output, const std::shared_ptr<const Image>& stacked) {
  const Recipe& recipe = pipeline.recipe;
  if (!check_output(recipe, output).path().empty() || !stacked || output.unit_range ||
      !output.aligned_folder.empty() || !output.mask.empty())
    return false;
  // Floats that were made for the steps do not tell what the frames were.
  if (!pipeline.known_frame_type() && !keeps_released_bits(recipe.edits)) return false;
  const SampleType type = pipeline.known_frame_type().value_or(stacked->type());
  Finisher finisher = finisher_for(pipeline, output, type);
  if (working_depth(finisher, output, gained_depth(recipe.method, type), stacked->metadata).type !=
      stacked->type())
    return false;
  pipeline.repeat_warnings(PipelineStage::integrate);
  pipeline.save(output, with_recipe(recipe, pipeline.findings(), false, output, pipeline.runtime), {},
                finisher, [&](std::int64_t /*page*/) { return stacked; });
  return true;
}

void save_made(Pipeline& pipeline, const Output& output, const std::shared_ptr<const Image>& image,
               SampleType frames) {
  Finisher finisher = finisher_for(pipeline, output, frames);
  SaveOptions options = output.save;
  options.recipe = [] { return std::string(); };
  pipeline.runtime.device.choice.id = "cpu";
  pipeline.save(output, options, {}, finisher, [&](std::int64_t /*page*/) { return image; });
}

void save_result(Pipeline& pipeline, const Output& output,
                 const std::function<void(const std::shared_ptr<const Image>&)>& stacked) {
  const Recipe& recipe = pipeline.recipe;
  Runtime& runtime = pipeline.runtime;
  if (recipe.along == Along::none) return save_series(pipeline, output);
  Maps maps = check_output(recipe, output);
  const SaveOptions options = with_recipe(recipe, pipeline.findings(), false, output, runtime);
  const Catalog& catalog = pipeline.sort_frames();
  const Axes& axes = catalog.result_axes;
  Shape shape = check_edits(drizzled_shape(catalog.shape, recipe.drizzle), pipeline.loader().leader,
                            axes.slices, recipe.edits);
  Finisher finisher = finisher_for(pipeline, output, shape.type);
  shape.type = finisher.depth();
  check_can_save(output.path, shape, saved_axes(output, axes), output.save);
  maps.check(catalog.shape, axes);
  if (!output.mask.empty())
    check_can_save(output.mask, {catalog.shape.width, catalog.shape.height}, {}, output.save);
  pipeline.choose_device(catalog.stacks.size(), recipe.edits);
  if (!maps.path().empty() && std::ranges::any_of(recipe.edits, moves_pixels)) {
    runtime.diagnostics.warn(
        {Concern::result, "The map lies on the stack as it is before steps crop, turn or scale it."});
  }

  if (!output.aligned_folder.empty()) {
    AlignedFrames aligned(catalog, recipe, output);
    for (std::size_t stack = 0; stack < catalog.stacks.size(); ++stack)
      aligned.save(pipeline.plan(stack), pipeline.loader(), runtime, pipeline.saved);
  }
  const auto depth = [&](const Admission& frames) {
    Metadata result = frames.first();
    result.linear |= recipe.method == StackMethod::hdr;
    return working_depth(finisher, output, gained_depth(recipe.method, catalog.shape.type), result);
  };
  pipeline.save(output, options, axes, finisher, [&](std::int64_t page) {
    Integrated made = pipeline.stack(page, {depth, !maps.path().empty()});
    maps.keep(page, made);
    if (!recipe.edits.empty()) runtime.progress(Stage::editing, page, axes.frames());
    auto image = std::make_shared<const Image>(std::move(made.image));
    if (stacked) stacked(image);
    return image;
  });
  if (!output.mask.empty()) save_mask(pipeline, output);
  if (maps.path().empty()) return;
  maps.save(axes, runtime);
  pipeline.saved.push_back(maps.path());
}

}  // namespace cairn
