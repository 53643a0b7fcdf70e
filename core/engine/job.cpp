#include <algorithm>

#include "core/output/aligned_frames.hpp"
#include "core/output/finisher.hpp"
#include "core/output/maps.hpp"
#include "core/output/recipe_embedding.hpp"

namespace cairn {
namespace {

class StackJob {
 public:
  explicit StackJob(JobLog& log)
      : log_(log), batch_(sort_into_stacks(read_headers(log), log)), preparer_(log, batch_) {}

  const Catalog& batch() const { return batch_; }
  Planner& preparer() { return preparer_; }

  /// Picks the device and reads what all of the stacks must agree on.
  void prepare(std::size_t stacks, std::span<const Edit> edits) {
    choose_stack_device(log_, batch_, stacks, edits);
    if (batch_.needs_scale && batch_.stacks.size() > 1)
      guessed_scale_ = preparer_.reader().guess_full_scale(batch_.all_frames());
  }

  Integrated stack(std::size_t index, StackWishes wishes) {
    wishes.guessed_scale = guessed_scale_;
    return make_stack(log_, batch_, preparer_, preparer_.plan(batch_.stacks[index]), wishes);
  }

 private:
  JobLog& log_;
  Catalog batch_;
  Planner preparer_;
  std::optional<double> guessed_scale_;
};

SampleType depth_to_save(const Output& output, StackMethod method, SampleType frames) {
  const bool picks = method == StackMethod::min || method == StackMethod::max;
  const bool fits = output_format(output.path) == FileFormat::fits;
  return saved_depth(output, fits && !picks ? SampleType::f32 : gained_depth(method, frames));
}

void write(JobLog& log, const Output& output, const SaveOptions& options, const Axes& axes,
           const FrameSource& frames) {
  {
    const StageTimer timer(log, "save");
    const auto announced = [&](std::int64_t index) {
      const auto start = std::chrono::steady_clock::now();
      auto frame = frames(index);
      // The writer pulls each page, so the time that making it takes is not the writer's.
      log.add_seconds("save",
                      std::chrono::duration<double>(start - std::chrono::steady_clock::now()).count());
      log.progress(Stage::saving, index, axes.frames());
      return frame;
    };
    save_frames(output.path, axes, announced, options, log.warner(), log.stop());
  }
  log.report().saved.push_back(output.path);
}

/// A file that has gone counts as plain, so that a result on screen can still be saved.
bool is_one_stack(const Recipe& recipe) {
  const bool automatic = recipe.along == Along::automatic;
  return std::ranges::all_of(recipe.inputs, [&](const Input& input) {
    try {
      const Axes axes = open_image(input.path)->info().axes;
      return automatic ? axes.slices == 1 || axes.times == 1 : axes.frames() == 1;
    } catch (const FileError&) {
      return automatic;
    }
  });
}

StackDepth working_depth(const JobLog& log, const Output& output, const Finisher& finisher, SampleType saved,
                         SampleType frames, const Metadata& metadata) {
  return finisher.applies_curve(metadata) ? StackDepth{gained_depth(log.recipe().method, frames)}
                                          : StackDepth{saved, output.unit_range};
}

/// Wrong usage is told before any file is read.
void check_output(const Recipe& recipe, const Output& output) {
  saved_depth(output, SampleType::u8);
  protect_inputs(recipe, std::span(&output.path, 1));
}

/// False if `stacked` would not give the bits that the frames do.
bool save_stacked(JobLog& log, const Output& output, const SideResults& maps,
                  const std::shared_ptr<const Image>& stacked) {
  if (!stacked || output.unit_range || !output.aligned_folder.empty() || maps.wants_shares() ||
      maps.wants_depth_map())
    return false;
  const SampleType type = stacked->type();
  const SampleType saved = depth_to_save(output, log.recipe().method, type);
  Finisher finisher(log, output, saved);
  if (working_depth(log, output, finisher, saved, type, stacked->metadata).type != type ||
      !is_one_stack(log.recipe()))
    return false;
  write(log, output, with_recipe(log, output), {},
        [&](std::int64_t /*page*/) { return finisher.finish(stacked); });
  return true;
}

/// In float, or else at the depth for viewing.
std::shared_ptr<const Image> first_stack(const Recipe& recipe, const JobContext& context, Report& report,
                                         bool in_float) {
  JobLog log(recipe, context, report);
  const StageTimer timer(log, "total");
  StackJob job(log);
  job.prepare(1, {});
  StackWishes wishes{viewing_depth(recipe.method, job.batch().shape.type)};
  if (in_float) wishes.depth = [](const Admission& /*records*/) { return StackDepth{SampleType::f32}; };
  return std::make_shared<const Image>(job.stack(0, wishes).image);
}

}  // namespace

std::shared_ptr<const Image> stack_for_viewing(const Recipe& recipe, const JobContext& context,
                                               Report& report) {
  return first_stack(recipe, context, report, false);
}

std::shared_ptr<const Image> stack_in_float(const Recipe& recipe, const JobContext& context, Report& report) {
  return first_stack(recipe, context, report, true);
}

bool save_without_frames(const Recipe& recipe, const Output& output, const JobContext& context,
                         Report& report, const std::shared_ptr<const Image>& stacked) {
  JobLog log(recipe, context, report);
  const StageTimer timer(log, "total");
  check_output(recipe, output);
  return save_stacked(log, output, SideResults(log, output), stacked);
}

void save_stack(const Recipe& recipe, const Output& output, const JobContext& context, Report& report,
                const std::shared_ptr<const Image>& stacked) {
  JobLog log(recipe, context, report);
  const StageTimer timer(log, "total");
  check_output(recipe, output);
  SideResults maps(log, output);
  if (save_stacked(log, output, maps, stacked)) return;

  const SaveOptions options = with_recipe(log, output);
  StackJob job(log);
  const Catalog& batch = job.batch();
  Shape shape = edited_shape(batch.shape, recipe.edits);
  shape.type = depth_to_save(output, recipe.method, batch.shape.type);
  check_can_save(output.path, shape, batch.result_axes, output.save);
  maps.check(batch);
  job.prepare(batch.stacks.size(), recipe.edits);
  save_aligned_frames(log, batch, job.preparer(), output);

  Finisher finisher(log, output, shape.type);
  const auto depth = [&](const Admission& records) {
    return working_depth(log, output, finisher, shape.type, batch.shape.type, records.first());
  };
  const auto stack_page = [&](std::int64_t page) {
    Integrated made = job.stack(page, {depth, {}, maps.wants_shares(), maps.wants_depth_map()});
    maps.keep(page, made);
    return std::make_shared<const Image>(std::move(made.image));
  };
  finisher.measure_pages(batch.result_axes.frames(), stack_page);
  write(log, output, options, batch.result_axes, [&](std::int64_t page) {
    auto image = stack_page(page);
    if (!recipe.edits.empty()) log.progress(Stage::editing, page, batch.result_axes.frames());
    return finisher.finish(std::move(image));
  });
  maps.save(batch.result_axes);
}

}  // namespace cairn
