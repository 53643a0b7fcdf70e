#include "core/engine/frame_series.hpp"

#include "core/catalog/slice_names.hpp"
#include "core/engine/pipeline.hpp"
#include "core/io/capture.hpp"
#include "core/io/carry_over.hpp"
#include "core/ops/host_planes.hpp"
#include "core/output/recipe_embedding.hpp"
#include "core/stack/result.hpp"

namespace cairn {
namespace {

/// Slices out of focus cannot be aligned, so the one with most contrast at the start leads them all.
std::size_t leading_stack(Pipeline& pipeline) {
  const auto& stacks = pipeline.catalog().stacks;
  if (stacks.size() == 1 || pipeline.recipe.align == Alignment::none) return 0;
  if (const auto& reference = pipeline.recipe.reference; reference && reference->page != 0) {
    const auto has_it = [&](const auto& stack) {
      return std::ranges::count(stack, *reference, [](const FrameKey& key) { return key; }) > 0;
    };
    if (const auto found = std::ranges::find_if(stacks, has_it); found != stacks.end())
      return found - stacks.begin();
  }
  std::vector<double> contrasts(stacks.size());
  pipeline.runtime.workers.in_parallel(stacks.size(), [&](std::size_t stack) {
    const Levels levels = measure_levels(
        pipeline.loader().read(stacks[stack].front(), [](const std::string& /*told_later*/) {}));
    contrasts[stack] = levels.highlight - levels.median;
  });
  return std::ranges::max_element(contrasts) - contrasts.begin();
}

void save_one(Pipeline& pipeline, FrameSeries series, const Output& output, bool embeds) {
  Runtime& runtime = pipeline.runtime;
  const Frame& first = series.frames.front();
  Shape shape{series.area.width, series.area.height, first.shape.channels, first.shape.type};
  shape = check_edits(shape, open_frame(first)->info().metadata, series.axes.slices, pipeline.recipe.edits);
  shape.type = saved_depth(output, shape.type);
  series.in_float = shape.type == SampleType::f32;
  protect_inputs(pipeline.recipe, std::span(&output.path, 1));
  check_can_save(output.path, shape, saved_axes(output, series.axes), output.save);
  Output own = output;
  own.embed_recipe &= embeds;
  Finisher finisher(runtime, pipeline.recipe.edits, output, shape.type);
  pipeline.save(output, with_recipe(pipeline.recipe, pipeline.findings(), false, own, runtime), series.axes,
                finisher, [&](std::int64_t page) {
                  const Frame& frame = series.frames[page];
                  return series.read(page, runtime.device.pool.cpu(),
                                     runtime.diagnostics.warner(Concern::file, frame.path), runtime.stop());
                });
}

}  // namespace

std::shared_ptr<const Image> FrameSeries::read(std::int64_t page, Backend& cpu, const Warn& warn,
                                               const std::stop_token& stop) const {
  const Frame& frame = frames.at(page);
  if (FileStamp::of(frame.path) != frame.stamp)
    throw FileError(frame.path, "it has changed since it was first read");
  std::shared_ptr<const Image> stored = load_from_series(frame, frame.series, debayer, warn, stop);
  if (!aligned) return stored;
  Image moved({stored->width(), stored->height(), stored->channels(), SampleType::f32});
  cpu.warp_by(*stored, WarpPlan(stored->shape(), frame.movement.value_or(Transform()), frame.bending), moved,
              stop);
  if (area != bounds(moved.shape())) moved = cut_out(moved, area);
  moved.metadata = stored->metadata;
  moved.metadata.full_scale = full_scale(*stored);
  moved.metadata.recipe.clear();
  // A frame's own place on the sky is no longer true once it has moved.
  if (frame.movement) replace_sky_coordinates(moved.metadata, {});
  crop_metadata(moved.metadata, stored->shape(), {area.x, area.y, area.width, area.height});
  if (!in_float && stored->type() != SampleType::f32) {
    moved = convert_depth(moved, depth_change(full_scale(*stored), stored->type(), false), stop).image;
    // ImageJ takes no stack with transparency, so what a frame does not cover is 0.
    if (axes.frames() > 1 && !stored->has_alpha()) moved.drop_alpha();
  }
  return std::make_shared<const Image>(std::move(moved));
}

FrameSeries series_of(Pipeline& pipeline) {
  const Recipe& recipe = pipeline.recipe;
  if (!recipe.calibration.empty())
    throw UsageError("Frames that are kept apart are not calibrated",
                     "Stack them, and save the aligned frames beside the stack.");
  const Catalog& catalog = pipeline.sort_frames();
  pipeline.choose_device(1, {});
  const Plan& plan = pipeline.plan(leading_stack(pipeline), true);
  const auto moment_of = [&](const Frame& frame) {
    const Catalog::Entry& entry = catalog.entries()[frame.entry];
    return std::pair(entry.input, entry.axes.times > 1 ? frame.page / entry.axes.slices : frame.page);
  };
  FrameSeries series{{}, {}, plan.area, recipe.debayer, recipe.align != Alignment::none};
  for (const Frame& leader : plan.frames) {
    for (const std::vector<Frame>& stack : catalog.stacks) {
      const auto found = std::ranges::lower_bound(stack, moment_of(leader), {}, moment_of);
      if (found == stack.end() || moment_of(*found) != moment_of(leader))
        throw Error("Some time points have more slices than others",
                    "Leave out the same slices at every time point.");
      series.frames.emplace_back(*found).movement = leader.movement;
      series.frames.back().bending = leader.bending;
      pipeline.used[found->entry] = {};
    }
  }
  const Axes& first = catalog.entries()[plan.frames.front().entry].axes;
  const bool along_z = recipe.inputs.size() == 1
                           ? first.times == 1
                           : first.frames() == 1 && name_one_volume(files_of(plan.frames));
  series.axes =
      along_z ? Axes{std::ssize(plan.frames), 1} : Axes{std::ssize(catalog.stacks), std::ssize(plan.frames)};
  return series;
}

void save_series(Pipeline& pipeline, const Output& output) {
  std::error_code absent;
  const bool into_folder = is_directory(output.path, absent) || !output.path.has_extension();
  if (!into_folder) saved_depth(output, SampleType::u8);
  const FrameSeries all = series_of(pipeline);
  if (!into_folder) return save_one(pipeline, all, output, true);

  make_folder(output.path);
  pipeline.pages_to_save = std::ssize(all.frames);
  std::set<std::filesystem::path> taken;
  for (auto first = all.frames.begin(); first != all.frames.end();) {
    const auto end =
        std::find_if(first, all.frames.end(), [&](const Frame& frame) { return frame.path != first->path; });
    FrameSeries own{{}, {first, end}, all.area, all.debayer, all.aligned};
    const Axes& axes = pipeline.catalog().entries()[first->entry].axes;
    own.axes =
        axes.times == 1 ? Axes{end - first, 1} : Axes{all.axes.slices, (end - first) / all.axes.slices};
    Output named = output;
    // A lossy format would lose a second time.
    const std::string extension = output_format(first->path) == FileFormat::fits ? ".fits" : ".tif";
    named.path = output.path / (first->path.stem().string() + extension);
    for (int copy = 2; !taken.insert(named.path).second; ++copy)
      named.path.replace_filename(first->path.stem().string() + "-" + std::to_string(copy) + extension);
    save_one(pipeline, std::move(own), named, false);
    first = end;
  }
}

}  // namespace cairn
